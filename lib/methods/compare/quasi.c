#include "compare/quasi.h"

#include "base/order.h"
#include "base/random.h"
#include "compare/glm.h"
#include "compare/pseudobulk.h"
#include "stats/moderate.h"
#include "stats/tails.h"

#include <math.h>

/* The squared variation between samples that is assumed where it only sets weights. */
#define USUAL_DISPERSION 0.05

enum { GAUGES = 400, LEAST_TO_BALANCE = 50 };

/* The phi at which half the well-counted features have a deviance above its expected median. */
static double common_dispersion(cp_arena *arena, const double *counts, const double *abundance,
                                int64_t features, const cp_design *design)
{
    const int32_t *order = cp_order(arena, abundance, features);
    const int64_t pool = CP_MAX(features / 4, CP_MIN(features, GAUGES));
    const int64_t gauges = CP_MIN(pool, GAUGES);
    cp_glm m = cp_glm_new(arena, design, 0);
    double low = 1e-4, high = 10;
    for (int step = 0; step < 10; step++) {
        m.phi = sqrt(low * high);
        int64_t balance = 0;
        for (int64_t g = 0; g < gauges; g++) {
            const int64_t f = order[features - 1 - g * pool / gauges];
            const double *y = counts + f * design->samples;
            cp_glm_start(&m, y);
            const double deviance = cp_glm_fit(&m, y, design->terms);
            const double degrees = cp_glm_degrees(&m);
            if (degrees > 0)
                balance += cp_chi_squared_tail(deviance, degrees) <= 0.5 ? 1 : -1;
        }
        if (balance >= 0)
            low = m.phi;
        else
            high = m.phi;
    }
    return sqrt(low * high);
}

static void estimate_folds(cp_arena *arena, const double *counts, int64_t features,
                           const cp_design *design, double phi, cp_effect *effects)
{
    const double prior = 0.5 * design->samples / cp_total(design->size, design->samples);
    cp_glm m = cp_glm_new(arena, design, phi);
    double *y = CP_RAW(arena, double, design->samples);
    for (int64_t f = 0; f < features; f++) {
        for (int32_t s = 0; s < design->samples; s++)
            y[s] = counts[f * design->samples + s] + prior * design->size[s];
        cp_glm_start(&m, y);
        cp_glm_fit(&m, y, design->terms);
        effects[f] = (cp_effect){m.coefficient[design->terms - 1] / M_LN2, NAN, NAN};
    }
}

static void add_residuals(const cp_glm *m, const double *y, float *row, int64_t width)
{
    cp_random signs = {0};
    for (int32_t s = 0; s < m->design->samples; s++) {
        const double mean = m->mean[s], sign = s >= width && cp_random_bits(&signs) % 2 ? -1 : 1;
        row[s % width] += (float)(sign * (y[s] - mean) / sqrt(mean + m->phi * mean * mean));
    }
}

static cp_status test_effects(cp_arena *arena, const double *counts, const double *abundance,
                              int64_t features, cp_glm *m, cp_effect *effects,
                              const cp_dense *residuals)
{
    const int32_t terms = m->design->terms;
    double *scale = CP_RAW(arena, double, features), *degrees = CP_RAW(arena, double, features);
    double *saved = CP_RAW(arena, double, features);
    for (int64_t f = 0; f < features; f++) {
        const double *y = counts + f * m->design->samples;
        cp_glm_start(m, y);
        const double without = cp_glm_fit(m, y, terms - 1), with = cp_glm_fit(m, y, terms);
        saved[f] = copysign(fmax(without - with, 0), m->coefficient[terms - 1]);
        degrees[f] = cp_glm_degrees(m);
        scale[f] = with / fmax(degrees[f], 1);
        if (residuals)
            add_residuals(m, y, cp_row(residuals, f), residuals->cols);
    }
    CP_TRY(cp_moderate(arena, scale, degrees, abundance, features));
    for (int64_t f = 0; f < features; f++) {
        /* Counts never vary less than Poisson's. */
        const double least = 1 / (1 + m->phi * abundance[f]);
        const double t = copysign(sqrt(fabs(saved[f]) / fmax(scale[f], least)), saved[f]);
        effects[f].statistic = degrees[f] > 0 ? t : NAN;
        effects[f].p = degrees[f] > 0 ? cp_t_two_tails(t, degrees[f]) : NAN;
    }
    return CP_OK;
}

bool cp_is_replicated(const cp_design *design)
{
    return cp_replicates(design) > 1 && cp_residual_degrees(NULL, design, NULL) > 0;
}

cp_status cp_quasi_test(cp_arena *arena, const double *counts, int64_t features,
                        const cp_design *design, cp_effect **effects, const cp_dense *residuals)
{
    *effects = CP_NEW(arena, cp_effect, features);
    cp_arena *scratch = cp_arena_new(arena);
    double *abundance = CP_RAW(scratch, double, features);
    for (int64_t f = 0; f < features; f++)
        abundance[f] = cp_total(counts + f * design->samples, design->samples) / design->samples;
    const bool replicated = cp_is_replicated(design);
    const double phi = replicated ? common_dispersion(scratch, counts, abundance, features, design)
                                  : USUAL_DISPERSION;
    estimate_folds(scratch, counts, features, design, phi, *effects);
    if (replicated) {
        cp_glm m = cp_glm_new(scratch, design, phi);
        CP_TRY(test_effects(scratch, counts, abundance, features, &m, *effects, residuals));
    }
    cp_arena_free(scratch);
    return CP_OK;
}

void cp_balance_sizes(cp_arena *arena, const double *counts, int64_t features, cp_design *design)
{
    if (features < LEAST_TO_BALANCE)
        return;
    cp_arena *scratch = cp_arena_new(arena);
    const int32_t samples = design->samples;
    double *share = CP_NEW(scratch, double, features), *ratio = CP_RAW(scratch, double, features);
    for (int64_t f = 0; f < features; f++)
        for (int32_t s = 0; s < samples; s++)
            share[f] += counts[f * samples + s] / design->size[s] / samples;
    for (int32_t s = 0; s < samples; s++) {
        for (int64_t f = 0; f < features; f++)
            ratio[f] = share[f] > 0 ? counts[f * samples + s] / (share[f] * design->size[s]) : 1;
        int32_t *order = cp_order(scratch, ratio, features);
        double sum = 0, weights = 0;
        for (int64_t i = features / 4; i < features - features / 4; i++) {
            const double expected = share[order[i]] * design->size[s];
            const double weight = expected / (1 + USUAL_DISPERSION * expected);
            sum += weight * ratio[order[i]];
            weights += weight;
        }
        design->size[s] *= sum > 0 ? sum / weights : 1;
        cp_release(order);
    }
    cp_arena_free(scratch);
}
