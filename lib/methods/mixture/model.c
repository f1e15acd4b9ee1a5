#include "mixture/model.h"

#include <math.h>
#include <string.h>

static double *filled(cp_arena *arena, int64_t count, double value)
{
    double *values = CP_RAW(arena, double, count);
    for (int64_t i = 0; i < count; i++)
        values[i] = value;
    return values;
}

cp_mixture_source cp_source_of(cp_arena *arena, const cp_sparse *x, bool dense)
{
    double *total = CP_NEW(arena, double, x->rows);
#pragma omp parallel for
    for (int64_t j = 0; j < x->rows; j++)
        for (int64_t e = x->start[j]; e < x->start[j + 1]; e++)
            total[j] += x->value[e];
    return (cp_mixture_source){*x, total, dense, NULL};
}

cp_mixture cp_mixture_new(cp_arena *arena, const cp_mixture_data *data, int components,
                          double sigma2)
{
    const int width = (int)cp_whole_lanes(components);
    cp_mixture model = {
        .components = components,
        .width = width,
        .sources = data->sources,
        .batches = data->batches,
        .cells = data->cells,
        .source = CP_NEW(arena, cp_source_model, data->sources),
        .log_weight = filled(arena, components, -log(components)),
        .effect = filled(arena, data->cells, 1),
        .sigma2 = sigma2,
    };
    for (int s = 0; s < data->sources; s++) {
        const int64_t features = data->source[s].x.cols;
        model.source[s] = (cp_source_model){
            .features = features,
            .source_weight = 1,
            .alpha = filled(arena, features * width, 1),
            .factor = filled(arena, data->batches * features, 1),
            .sum = filled(arena, (int64_t)data->batches * width, (double)features),
        };
    }
    return model;
}

static void copy(double *to, const double *from, int64_t count)
{
    memcpy(to, from, (size_t)count * sizeof *to);
}

void cp_mixture_assign(cp_mixture *to, const cp_mixture *from)
{
    for (int s = 0; s < from->sources; s++) {
        const cp_source_model *source = &from->source[s];
        to->source[s].source_weight = source->source_weight;
        copy(to->source[s].alpha, source->alpha, source->features * from->width);
        copy(to->source[s].factor, source->factor, from->batches * source->features);
        copy(to->source[s].sum, source->sum, (int64_t)from->batches * from->width);
    }
    copy(to->log_weight, from->log_weight, from->components);
    copy(to->effect, from->effect, from->cells);
    to->sigma2 = from->sigma2;
}

void cp_mixture_refresh(cp_mixture *model)
{
    const int64_t width = model->width;
    for (int s = 0; s < model->sources; s++) {
        const cp_source_model *source = &model->source[s];
        memset(source->sum, 0, (size_t)(model->batches * width) * sizeof(double));
        for (int64_t g = 0; g < model->batches; g++)
            for (int64_t i = 0; i < source->features; i++) {
                const double factor = source->factor[g * source->features + i];
                for (int64_t k = 0; k < width; k++)
                    source->sum[g * width + k] += factor * source->alpha[i * width + k];
            }
    }
}

double cp_alpha_sum(const cp_source_model *source, int width, int k)
{
    double sum = 0;
    for (int64_t i = 0; i < source->features; i++)
        sum += source->alpha[i * width + k];
    return sum;
}

int64_t cp_mixture_parameters(const cp_mixture *model)
{
    int64_t count = model->components - 1 + (model->sigma2 > 0);
    for (int s = 0; s < model->sources; s++)
        count += model->source[s].features * (model->components + model->batches - 1);
    return count;
}

cp_cell_counts cp_counts_of(const cp_mixture_data *data, const cp_mixture *model, int source,
                            int64_t cell)
{
    const cp_sparse *x = &data->source[source].x;
    const int64_t first = x->start[cell];
    return (cp_cell_counts){
        .entries = x->start[cell + 1] - first,
        .feature = x->index + first,
        .count = x->value + first,
        .total = data->source[source].total[cell],
        .batch = data->batch[cell],
        .effect = model->effect[cell],
    };
}

cp_mixture_data cp_first_cells(const cp_mixture_data *data, int64_t most)
{
    cp_mixture_data sample = *data;
    sample.cells = CP_MIN(data->cells, most);
    return sample;
}

int64_t cp_most_features(const cp_mixture *model)
{
    int64_t most = 0;
    for (int s = 0; s < model->sources; s++)
        most = CP_MAX(most, model->source[s].features);
    return most;
}
