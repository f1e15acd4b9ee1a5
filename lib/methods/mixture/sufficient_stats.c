#include "mixture/sufficient_stats.h"

#include "mixture/entries.h"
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

/* The sums lie in one slab, so that two sets of them are added in one loop. */
static cp_sufficient_stats lay_out(cp_arena *arena, const cp_mixture *model, double *slab)
{
    const int64_t k = model->components, g = model->batches;
    cp_sufficient_stats stats = {.source = CP_NEW(arena, cp_source_stats, model->sources)};
    stats.members = carve(&slab, k);
    for (int s = 0; s < model->sources; s++) {
        cp_source_stats *source = &stats.source[s];
        source->draws = carve(&slab, k * model->source[s].features);
        source->information = carve(&slab, k * model->source[s].features);
        source->batch_draws = carve(&slab, g * model->source[s].features);
        source->exposure = carve(&slab, g * k);
        source->slope = carve(&slab, g * k);
        source->curvature = carve(&slab, g * k);
    }
    return stats;
}

/* Adds the entries to their features' sums, and returns their derivatives' sums. */
static cp_rising_slopes add_entries(const cp_mixture_entries *entries, double weight,
                                    double *restrict draws, double *restrict information,
                                    double *restrict batch_draws)
{
    cp_rising_slopes sum = {0, 0};
    for (int64_t e = 0; e < entries->count; e++) {
        const int32_t i = entries->feature[e];
        const double slope = entries->slope[e], bend = entries->bend[e];
        draws[i] += weight * slope;
        information[i] += weight * (slope - bend);
        batch_draws[i] += weight * slope;
        sum.slope += slope;
        sum.bend += bend;
    }
    return sum;
}

static void add_member(const cp_mixture_data *data, const cp_mixture *model, int64_t j, int k,
                       double weight, cp_mixture_entries *entries, const cp_sufficient_stats *stats)
{
    stats->members[k] += weight;
    for (int s = 0; s < data->sources; s++) {
        const int64_t features = model->source[s].features;
        const cp_source_stats *sums = &stats->source[s];
        const cp_cell_counts cell = cp_counts_of(data, model, s, j);
        cp_entries_load(entries, model, s, &cell, k);
        cp_entries_slopes(entries);
        const cp_rising_slopes parts = add_entries(entries, weight, sums->draws + k * features,
                                                   sums->information + k * features,
                                                   sums->batch_draws + cell.batch * features);
        const cp_rising_slopes whole = cp_log_rising_slopes(entries->sum, cell.total);
        const int64_t group = (int64_t)cell.batch * model->components + k;
        sums->exposure[group] += weight * whole.slope * cell.effect / entries->sum;

        const double slope = weight * (parts.slope - whole.slope);
        const double curvature = weight * (whole.bend - parts.bend);
        sums->slope[group] += slope;
        sums->curvature[group] += curvature;
        stats->slope[j] += slope;
        stats->curvature[j] += curvature;
    }
}

cp_sufficient_stats cp_accumulate_stats(cp_arena *arena, const cp_mixture_data *data,
                                        const cp_mixture *model, const double *log_posterior)
{
    const int64_t size = slab_size(model);
    double *slab = CP_NEW(arena, double, size);
    cp_sufficient_stats stats = lay_out(arena, model, slab);
    stats.slope = CP_NEW(arena, double, data->cells);
    stats.curvature = CP_NEW(arena, double, data->cells);

#pragma omp parallel for ordered schedule(dynamic)
    for (int part = 0; part < CP_PARTS; part++) {
        cp_arena *scratch = cp_arena_new(arena);
        double *own_slab = CP_NEW(scratch, double, size);
        cp_mixture_entries entries = cp_entries_new(scratch, model);
        cp_sufficient_stats own = lay_out(scratch, model, own_slab);
        own.slope = stats.slope;
        own.curvature = stats.curvature;
        const int64_t end = cp_part_start(data->cells, part + 1);
        for (int64_t j = cp_part_start(data->cells, part); j < end; j++)
            for (int k = 0; k < model->components; k++) {
                const double log_weight = log_posterior[j * model->components + k];
                if (log_weight > CP_LEAST_LOG_POSTERIOR)
                    add_member(data, model, j, k, exp(log_weight), &entries, &own);
            }
#pragma omp ordered
        for (int64_t i = 0; i < size; i++)
            slab[i] += own_slab[i];
        cp_arena_free(scratch);
    }
    return stats;
}
