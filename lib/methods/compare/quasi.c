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
/* Added to a sample of mean size, so that fold changes are finite. The first is edgeR's. Without
 * replicates genes are ranked by fold change, and more is needed to hold back the rare ones. */
#define PRIOR_COUNT 0.125
#define UNREPLICATED_PRIOR_COUNT 0.5

enum { GAUGES = 250, BINS = 3, LEAST_IN_BIN = 150, LEAST_TO_BALANCE = 50 };

/* The phi at which half of these features have a deviance above its expected median. */
static double median_dispersion(cp_glm *m, const double *counts, const int32_t *feature,
                                int64_t features)
{
    const int64_t gauges = CP_MIN(features, GAUGES);
    double low = 1e-4, high = 10;
    for (int step = 0; step < 10; step++) {
        m->phi = sqrt(low * high);
        int64_t balance = 0;
        for (int64_t g = 0; g < gauges; g++) {
            const double *y = counts + (int64_t)feature[g * features / gauges] * m->design->samples;
            cp_glm_start(m, y);
            const double deviance = cp_glm_fit(m, y, m->design->terms);
            const double degrees = cp_glm_degrees(m);
            if (degrees > 0)
                balance += cp_chi_squared_tail(deviance, degrees) <= 0.5 ? 1 : -1;
        }
        if (balance >= 0)
            low = m->phi;
        else
            high = m->phi;
    }
    return sqrt(low * high);
}

/* Each feature's phi: estimated in up to three bins of abundance, and interpolated by rank. */
static void fit_dispersions(cp_arena *arena, const double *counts, const double *abundance,
                            int64_t features, cp_glm *m, double *phi)
{
    const int32_t *order = cp_order(arena, abundance, features);
    const int64_t bins = CP_MAX(CP_MIN(features / LEAST_IN_BIN, BINS), 1);
    double knot[BINS + 1] = {0};
    for (int64_t b = 0; b < bins; b++)
        knot[b] = median_dispersion(m, counts, order + b * features / bins, features / bins);
    for (int64_t r = 0; r < features; r++) {
        const double at = ((double)r + 0.5) * (double)bins / (double)features - 0.5;
        const double place = fmin(fmax(at, 0), (double)bins - 1);
        const int below = (int)place;
        phi[order[r]] = knot[below] + (place - below) * (knot[below + 1] - knot[below]);
    }
}

/* The log2 change for a unit of the last term. Two samples are fitted exactly. */
static double fit_fold(cp_glm *m, const double *y)
{
    const cp_design *d = m->design;
    if (d->samples == 2)
        return log2(y[1] * d->size[0] / (y[0] * d->size[1])) / (d->term[1] - d->term[0]);
    cp_glm_start(m, y);
    cp_glm_fit(m, y, d->terms);
    return m->coefficient[d->terms - 1] / M_LN2;
}

static void estimate_folds(cp_arena *arena, const double *counts, int64_t features,
                           const double *phi, cp_glm *m, cp_effect *effects)
{
    const cp_design *design = m->design;
    const double added = cp_is_replicated(design) ? PRIOR_COUNT : UNREPLICATED_PRIOR_COUNT;
    const double prior = added * design->samples / cp_total(design->size, design->samples);
    double *y = CP_RAW(arena, double, design->samples);
    for (int64_t f = 0; f < features; f++) {
        for (int32_t s = 0; s < design->samples; s++)
            y[s] = counts[f * design->samples + s] + prior * design->size[s];
        m->phi = phi[f];
        effects[f] = (cp_effect){fit_fold(m, y), NAN, NAN};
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
                              const double *phi, int64_t features, cp_glm *m, cp_effect *effects,
                              const cp_dense *residuals)
{
    const int32_t terms = m->design->terms;
    double *scale = CP_RAW(arena, double, features), *degrees = CP_RAW(arena, double, features);
    double *saved = CP_RAW(arena, double, features);
    for (int64_t f = 0; f < features; f++) {
        const double *y = counts + f * m->design->samples;
        m->phi = phi[f];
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
        const double least = 1 / (1 + phi[f] * abundance[f]);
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
    double *phi = CP_RAW(scratch, double, features);
    for (int64_t f = 0; f < features; f++) {
        abundance[f] = cp_total(counts + f * design->samples, design->samples) / design->samples;
        phi[f] = USUAL_DISPERSION;
    }
    cp_glm model = cp_glm_new(scratch, design, USUAL_DISPERSION);
    if (cp_is_replicated(design))
        fit_dispersions(scratch, counts, abundance, features, &model, phi);
    estimate_folds(scratch, counts, features, phi, &model, *effects);
    if (cp_is_replicated(design))
        CP_TRY(
            test_effects(scratch, counts, abundance, phi, features, &model, *effects, residuals));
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
