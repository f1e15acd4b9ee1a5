#include "mixture/confidence.h"

#include "base/order.h"
#include "mixture/density.h"

/* Small data is halved several times, to make about this many trials. */
enum { WANTED_TRIALS = 10000, MOST_HALVINGS = 10 };

/* Binomial(count, 1/2): the ones among that many random bits. */
static int64_t halve(cp_random *random, int64_t count)
{
    int64_t kept = 0;
    for (; count > 0; count -= 64)
        kept += __builtin_popcountll(cp_random_bits(random) >> CP_MAX(64 - count, 0));
    return kept;
}

typedef struct {
    int32_t *feature;
    float *count;
} room;

static int cluster_when_halved(const cp_mixture_data *data, const cp_mixture *model,
                               const cp_grouping *grouping, int64_t j, cp_random *random,
                               const room *space)
{
    double score[CP_MAX_COMPONENTS] = {0}, joined[CP_MAX_COMPONENTS];
    for (int s = 0; s < data->sources; s++) {
        const cp_cell_counts whole = cp_counts_of(data, model, s, j);
        cp_cell_counts half = {0, space->feature, space->count, 0, whole.batch, whole.effect};
        for (int64_t e = 0; e < whole.entries; e++) {
            const int64_t kept = halve(random, (int64_t)whole.count[e]);
            space->feature[half.entries] = whole.feature[e];
            space->count[half.entries] = (float)kept;
            half.entries += kept > 0;
            half.total += (double)kept;
        }
        double density[CP_MAX_COMPONENTS] = {0};
        cp_add_densities(model, s, &half, density);
        for (int k = 0; k < model->components; k++)
            score[k] += model->source[s].source_weight * density[k];
    }
    for (int k = 0; k < model->components; k++)
        score[k] += model->log_weight[k];
    cp_join_scores(grouping, score, joined);
    return cp_best_score(joined, grouping->clusters);
}

void cp_isotonic(cp_arena *arena, double *value, int64_t count)
{
    /* Pools adjacent violators. Pool p has the mean value[p], and ends before end[p]. */
    int64_t *end = CP_RAW(arena, int64_t, count), pools = 0;
    for (int64_t i = 0; i < count; i++) {
        double sum = value[i];
        int64_t size = 1;
        for (; pools > 0 && value[pools - 1] * (double)size > sum; pools--) {
            const int64_t before = end[pools - 1] - (pools > 1 ? end[pools - 2] : 0);
            sum += value[pools - 1] * (double)before;
            size += before;
        }
        value[pools] = sum / (double)size;
        end[pools++] = i + 1;
    }
    for (int64_t i = count - 1; i >= 0; i--) {
        pools -= pools > 1 && i < end[pools - 2];
        value[i] = value[pools - 1];
    }
    cp_release(end);
}

double *cp_confidence(cp_arena *arena, const cp_mixture_data *data, const cp_mixture *model,
                      const cp_grouping *grouping, const int32_t *cluster, const double *log_odds,
                      cp_random random)
{
    cp_arena *scratch = cp_arena_new(arena);
    const int64_t halvings = CP_MIN(1 + WANTED_TRIALS / (data->cells + 1), MOST_HALVINGS);
    const int32_t *order = cp_order(scratch, log_odds, data->cells);
    double *stayed = CP_NEW(scratch, double, data->cells);
#pragma omp parallel
    {
        const room space = {CP_RAW(scratch, int32_t, cp_most_features(model)),
                            CP_RAW(scratch, float, cp_most_features(model))};
#pragma omp for schedule(dynamic, 64)
        for (int64_t rank = 0; rank < data->cells; rank++) {
            const int32_t j = order[rank];
            cp_random own = cp_random_fork(&random, (uint64_t)j);
            for (int64_t trial = 0; trial < halvings; trial++)
                stayed[rank] +=
                    cluster_when_halved(data, model, grouping, j, &own, &space) == cluster[j];
        }
    }
    cp_isotonic(scratch, stayed, data->cells);
    double *confidence = CP_RAW(arena, double, data->cells);
    for (int64_t rank = 0; rank < data->cells; rank++)
        confidence[order[rank]] = stayed[rank] / (double)halvings;
    cp_arena_free(scratch);
    return confidence;
}
