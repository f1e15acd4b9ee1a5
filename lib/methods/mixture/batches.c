#include "mixture/batches.h"

#include "linalg/kmeans.h"
#include "mixture/search.h"

#include <math.h>

enum { MOST_GROUPS = 9, FITTING_ROUNDS = 10 };

/* Added to a gene's level, as a share of the mean level, before its logarithm is taken. */
#define LEAST_LEVEL 0.02

/* A row for each batch and group. */
typedef struct {
    int64_t batches, groups, features;
    double *cells;
    double *level; /* rows by features, on a log scale; each row has mean 0 */
} table;

/* A dense source goes by its mean logarithm, which a few bright cells do not sway. */
static table tabulate(cp_arena *arena, const cp_mixture_data *data, const cp_mixture_source *source,
                      const int32_t *group, int groups)
{
    const cp_sparse *x = &source->x;
    const int64_t rows = (int64_t)data->batches * groups, features = x->cols;
    const table t = {data->batches, groups, features, CP_NEW(arena, double, rows),
                     CP_NEW(arena, double, rows *features)};
    double *total = CP_NEW(arena, double, rows);
    for (int64_t j = 0; j < data->cells; j++) {
        const int64_t row = (int64_t)data->batch[j] * groups + group[j];
        t.cells[row] += source->total[j] > 0;
        total[row] += source->total[j];
        for (int64_t e = x->start[j]; e < x->start[j + 1]; e++)
            t.level[row * features + x->index[e]] +=
                source->dense ? log1pf(x->value[e]) : x->value[e];
    }
    for (int64_t row = 0; row < rows; row++) {
        double *level = t.level + row * features, mean = 0;
        for (int64_t i = 0; i < features && t.cells[row] > 0; i++) {
            level[i] = source->dense ? level[i] / t.cells[row]
                                     : log(LEAST_LEVEL + level[i] * (double)features / total[row]);
            mean += level[i] / (double)features;
        }
        for (int64_t i = 0; i < features; i++)
            level[i] -= mean;
    }
    return t;
}

/* Fits a feature's levels as that of the group plus the shift of the batch, by least squares. */
static void fit_shifts(const table *t, int64_t feature, double *shift)
{
    const double *level = t->level + feature;
    for (int round = 0; round < FITTING_ROUNDS; round++) {
        double of_group[MOST_GROUPS];
        for (int64_t k = 0; k < t->groups; k++) {
            double sum = 0, cells = 0;
            for (int64_t g = 0, row = k; g < t->batches; g++, row += t->groups) {
                sum += t->cells[row] * (level[row * t->features] - shift[g]);
                cells += t->cells[row];
            }
            of_group[k] = sum / fmax(cells, 1);
        }
        for (int64_t g = 0; g < t->batches; g++) {
            double sum = 0, cells = 0;
            for (int64_t k = 0, row = g * t->groups; k < t->groups; k++, row++) {
                sum += t->cells[row] * (level[row * t->features] - of_group[k]);
                cells += t->cells[row];
            }
            shift[g] = sum / fmax(cells, 1);
        }
    }
}

static const double *fit_factors(cp_arena *arena, const cp_mixture_data *data,
                                 const cp_mixture_source *source, const int32_t *group, int groups)
{
    cp_arena *scratch = cp_arena_new(arena);
    const table t = tabulate(scratch, data, source, group, groups);
    double *factor = CP_RAW(arena, double, t.batches *t.features);
    double *shift = CP_RAW(scratch, double, t.batches);
    for (int64_t i = 0; i < t.features; i++) {
        /* A batch that shares no group with the others keeps the shift that it had. */
        for (int64_t g = 0; g < t.batches; g++)
            shift[g] = source->first_factor ? log(source->first_factor[g * t.features + i]) : 0;
        fit_shifts(&t, i, shift);
        for (int64_t g = 0; g < t.batches; g++)
            factor[g * t.features + i] = exp(shift[g]);
    }
    cp_arena_free(scratch);
    return factor;
}

cp_status cp_first_factors(cp_arena *arena, const cp_mixture_data *data, int dims, cp_random random,
                           const cp_mixture_source **out)
{
    cp_mixture_source *source = CP_COPY(arena, cp_mixture_source, data->source, data->sources);
    cp_mixture_data corrected = *data;
    *out = corrected.source = source;
    cp_arena *scratch = cp_arena_new(arena);
    const int32_t *group = CP_NEW(scratch, int32_t, data->cells);
    for (int groups = 1; groups <= CP_MIN(MOST_GROUPS, data->cells);
         groups += CP_MAX(groups / 2, 1)) {
        if (groups > 1) {
            cp_space space;
            CP_TRY(cp_joint_space(scratch, &corrected, NULL, dims, data->cells, random, &space));
            group = cp_kmeans(scratch, &space.points, groups, CP_START_ROUNDS, random).nearest;
        }
        for (int s = 0; s < data->sources; s++)
            source[s].first_factor = fit_factors(arena, data, &source[s], group, groups);
    }
    cp_arena_free(scratch);
    return CP_OK;
}
