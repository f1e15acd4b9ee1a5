#include "mixture/tally.h"

#include "mixture/rising.h"

#include <math.h>

static int64_t slab_size(const cp_mixture *model)
{
    const int64_t k = model->components, g = model->batches;
    int64_t size = k;
    for (int s = 0; s < model->sources; s++)
        size += (2 * k + g) * model->source[s].features + 3 * g * k;
    return size;
}

static double *carve(double **slab, int64_t count)
{
    *slab += count;
    return *slab - count;
}

/* The sums lie in one slab, so that two tallies are added in one loop. */
static cp_tally lay_out(cp_arena *arena, const cp_mixture *model, double *slab)
{
    const int64_t k = model->components, g = model->batches;
    cp_tally tally = {.source = CP_NEW(arena, cp_source_tally, model->sources)};
    tally.members = carve(&slab, k);
    for (int s = 0; s < model->sources; s++) {
        cp_source_tally *source = &tally.source[s];
        source->draws = carve(&slab, k * model->source[s].features);
        source->information = carve(&slab, k * model->source[s].features);
        source->batch_draws = carve(&slab, g * model->source[s].features);
        source->exposure = carve(&slab, g * k);
        source->slope = carve(&slab, g * k);
        source->curvature = carve(&slab, g * k);
    }
    return tally;
}

/* Fills in each entry's derivatives, and returns their sums. */
CP_VECTORISED static cp_rising_slopes count_draws(const cp_source_model *source, int width,
                                                  const cp_cell_counts *cell, int component,
                                                  double *restrict draws, double *restrict bends)
{
    double slope = 0, bend = 0;
#pragma omp simd reduction(+ : slope, bend) simdlen(CP_LANES)
    for (int64_t e = 0; e < cell->entries; e++) {
        const double a = cp_dirichlet(source, width, cell, cell->feature[e], component);
        const cp_rising_slopes entry = cp_log_rising_slopes(a, cell->count[e]);
        draws[e] = entry.slope;
        bends[e] = entry.bend;
        slope += entry.slope;
        bend += entry.bend;
    }
    return (cp_rising_slopes){slope, bend};
}

static void add_member(const cp_mixture_data *data, const cp_mixture *model, int64_t j, int k,
                       double weight, double *room, const cp_tally *tally)
{
    tally->members[k] += weight;
    for (int s = 0; s < data->sources; s++) {
        const cp_source_model *source = &model->source[s];
        const cp_source_tally *sums = &tally->source[s];
        const cp_cell_counts cell = cp_counts_of(data, model, s, j);
        double *draws = room, *bends = room + cell.entries;
        const cp_rising_slopes parts = count_draws(source, model->width, &cell, k, draws, bends);
        for (int64_t e = 0; e < cell.entries; e++) {
            const int64_t at = k * source->features + cell.feature[e];
            sums->draws[at] += weight * draws[e];
            sums->information[at] += weight * (draws[e] - bends[e]);
            sums->batch_draws[cell.batch * source->features + cell.feature[e]] += weight * draws[e];
        }
        const double sum = cp_dirichlet_sum(source, model->width, &cell, k);
        const cp_rising_slopes whole = cp_log_rising_slopes(sum, cell.total);
        const int64_t group = (int64_t)cell.batch * model->components + k;
        sums->exposure[group] += weight * whole.slope * cell.effect / sum;

        const double slope = weight * (parts.slope - whole.slope);
        const double curvature = weight * (whole.bend - parts.bend);
        sums->slope[group] += slope;
        sums->curvature[group] += curvature;
        tally->slope[j] += slope;
        tally->curvature[j] += curvature;
    }
}

cp_tally cp_tally_cells(cp_arena *arena, const cp_mixture_data *data, const cp_mixture *model,
                        const double *log_posterior)
{
    const int64_t size = slab_size(model);
    double *slab = CP_NEW(arena, double, size);
    cp_tally tally = lay_out(arena, model, slab);
    tally.slope = CP_NEW(arena, double, data->cells);
    tally.curvature = CP_NEW(arena, double, data->cells);

#pragma omp parallel for ordered schedule(dynamic)
    for (int part = 0; part < CP_PARTS; part++) {
        cp_arena *scratch = cp_arena_new(arena);
        double *own_slab = CP_NEW(scratch, double, size);
        double *room = CP_RAW(scratch, double, 2 * cp_most_features(model));
        cp_tally own = lay_out(scratch, model, own_slab);
        own.slope = tally.slope;
        own.curvature = tally.curvature;
        const int64_t end = cp_part_start(data->cells, part + 1);
        for (int64_t j = cp_part_start(data->cells, part); j < end; j++)
            for (int k = 0; k < model->components; k++) {
                const double log_weight = log_posterior[j * model->components + k];
                if (log_weight > CP_LEAST_LOG_POSTERIOR)
                    add_member(data, model, j, k, exp(log_weight), room, &own);
            }
#pragma omp ordered
        for (int64_t i = 0; i < size; i++)
            slab[i] += own_slab[i];
        cp_arena_free(scratch);
    }
    return tally;
}

int64_t cp_most_features(const cp_mixture *model)
{
    int64_t most = 0;
    for (int s = 0; s < model->sources; s++)
        most = CP_MAX(most, model->source[s].features);
    return most;
}
