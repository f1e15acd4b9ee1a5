#include "simulate/profiles.h"

#include "base/order.h"

#include <math.h>

/* Keeps every Dirichlet parameter positive, however long a chain of factors is. */
#define LEAST_SHARE 1e-20

static void apply_factors(float *level, int64_t features, double share, double effect,
                          cp_random random)
{
    if (share == 0 || effect == 0)
        return;
    for (int64_t f = 0; f < features; f++)
        if (cp_random_uniform(&random) < share)
            level[f] *= (float)exp(effect * cp_random_normal(&random));
}

static void make_shares(float *level, int64_t features)
{
    double sum = 0;
    for (int64_t f = 0; f < features; f++)
        sum += level[f];
    for (int64_t f = 0; f < features; f++)
        level[f] = (float)CP_MAX(level[f] / sum, LEAST_SHARE);
}

/* An outlier stands about e^4 times above the median. */
static float *base_levels(cp_arena *arena, const cp_simulated_assay *assay, cp_random random)
{
    float *level = CP_NEW(arena, float, assay->features);
    double *sorted = CP_NEW(arena, double, assay->features);
    for (int f = 0; f < assay->features; f++)
        sorted[f] = level[f] = (float)(cp_random_gamma(&random, assay->shape) + LEAST_SHARE);
    const double median = cp_quantile(sorted, assay->features, 0.5);
    for (int f = 0; f < assay->features; f++)
        if (cp_random_uniform(&random) < assay->outliers)
            level[f] = (float)(median * exp(4 + 0.5 * cp_random_normal(&random)));
    return level;
}

cp_dense cp_type_profiles(cp_arena *arena, const cp_simulated_assay *assay, int types,
                          bool trajectory, cp_random random)
{
    cp_arena *scratch = cp_arena_new(arena);
    const float *source = base_levels(scratch, assay, random);
    const cp_dense profiles = cp_dense_new(arena, types, assay->features);
    for (int t = 0; t < types; t++) {
        float *level = cp_row(&profiles, t);
        for (int f = 0; f < assay->features; f++)
            level[f] = source[f];
        apply_factors(level, assay->features, assay->type_share, assay->type_effect,
                      cp_random_fork(&random, t));
        make_shares(level, assay->features);
        if (trajectory)
            source = level;
    }
    cp_arena_free(scratch);
    return profiles;
}

cp_dense cp_simulate_profiles(cp_arena *arena, const cp_simulation *settings, const cp_dense *types,
                              int batch, cp_random random)
{
    const cp_random own = cp_random_fork(&random, 2 * (uint64_t)batch);
    const cp_random set = cp_random_fork(&random, 2 * (uint64_t)(batch / settings->nest) + 1);
    const int64_t features = types->cols;

    float *factor = CP_RAW(arena, float, features);
    for (int64_t f = 0; f < features; f++)
        factor[f] = 1;
    apply_factors(factor, features, 1, settings->batch_effect, own);
    if (settings->nest > 1)
        apply_factors(factor, features, 1, settings->nest_effect, set);

    const cp_dense profiles = cp_dense_new(arena, types->rows, features);
#pragma omp parallel for
    for (int64_t t = 0; t < types->rows; t++) {
        float *level = cp_row(&profiles, t);
        for (int64_t f = 0; f < features; f++)
            level[f] = cp_row(types, t)[f] * factor[f];
        apply_factors(level, features, settings->interaction_share, settings->interaction_effect,
                      cp_random_fork(&own, t));
        make_shares(level, features);
    }
    cp_release(factor);
    return profiles;
}
