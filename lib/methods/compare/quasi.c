#include "compare/quasi.h"

#include "base/order.h"
#include "compare/pseudobulk.h"
#include "stats/moderate.h"
#include "stats/tails.h"

#include <math.h>
#include <stdbool.h>

/* The squared variation between samples that is assumed where it only sets weights. */
#define USUAL_DISPERSION 0.05
/* A fitted count below this is a zero that the model explains exactly. */
#define NEGLIGIBLE 1e-4

enum { MOST_ROUNDS = 50, GAUGES = 400, LEAST_TO_BALANCE = 50 };

typedef struct {
    double rate;                    /* exp(level) */
    double score, weight, crossing; /* sums over the block's samples */
} block_state;

/* One thread's model of one feature. */
typedef struct {
    const cp_design *design;
    double phi, effect;
    block_state *block;
    double *mean;
} model;

static model new_model(cp_arena *arena, const cp_design *design, double phi)
{
    return (model){design, phi, 0, CP_NEW(arena, block_state, design->blocks),
                   CP_NEW(arena, double, design->samples)};
}

static void start_levels(model *m, const double *y)
{
    const cp_design *d = m->design;
    for (int32_t b = 0; b < d->blocks; b++)
        m->block[b] = (block_state){.score = 1e-10};
    for (int32_t s = 0; s < d->samples; s++) {
        m->block[d->block[s]].score += y[s];
        m->block[d->block[s]].weight += d->size[s];
    }
    for (int32_t b = 0; b < d->blocks; b++)
        m->block[b].rate = m->block[b].score / m->block[b].weight;
    m->effect = 0;
}

static double damped(double step)
{
    return fmax(fmin(step, 1.5), -1.5);
}

/* One round of Fisher scoring, with the levels eliminated block by block. Returns about the
 * deviance that it saves. */
static double improve(model *m, const double *y, bool with_effect)
{
    const cp_design *d = m->design;
    const double fold[] = {1, exp(m->effect)};
    double score = 0, weight = 0, gain = 0;
    for (int32_t b = 0; b < d->blocks; b++)
        m->block[b] = (block_state){.rate = m->block[b].rate};
    for (int32_t s = 0; s < d->samples; s++) {
        block_state *b = &m->block[d->block[s]];
        const double mean = m->mean[s] = d->size[s] * b->rate * fold[d->side[s]];
        const double precision = 1 / (1 + m->phi * mean);
        b->score += (y[s] - mean) * precision;
        b->weight += mean * precision;
        b->crossing += d->side[s] * mean * precision;
        score += d->side[s] * (y[s] - mean) * precision;
    }
    for (const block_state *b = m->block; b < m->block + d->blocks; b++) {
        score -= b->crossing * b->score / b->weight;
        weight += b->crossing * (1 - b->crossing / b->weight);
        gain += b->score * b->score / b->weight;
    }
    const double step = with_effect && weight > 1e-12 ? damped(score / weight) : 0;
    m->effect += step;
    for (block_state *b = m->block; b < m->block + d->blocks; b++)
        b->rate *= exp(damped((b->score - b->crossing * step) / b->weight));
    return gain + step * score;
}

/* Returns the deviance. */
static double fit(model *m, const double *y, bool with_effect)
{
    start_levels(m, y);
    for (int round = 0; round < MOST_ROUNDS; round++)
        if (improve(m, y, with_effect) < 1e-8)
            break;
    double deviance = 0;
    for (int32_t s = 0; s < m->design->samples; s++) {
        const double mean = m->mean[s], shape = 1 / m->phi;
        deviance += (y[s] > 0 ? y[s] * log(y[s] / mean) : 0) -
                    (y[s] + shape) * log1p((y[s] - mean) / (mean + shape));
    }
    return fmax(2 * deviance, 0);
}

/* After a fit with the effect. A side or block of zeros says nothing of the variance. */
static double residual_degrees(model *m)
{
    const cp_design *d = m->design;
    int32_t counted[2] = {0}, levels = 0;
    for (int32_t b = 0; b < d->blocks; b++)
        m->block[b].weight = 0;
    for (int32_t s = 0; s < d->samples; s++)
        if (m->mean[s] > NEGLIGIBLE) {
            counted[d->side[s]]++;
            levels += m->block[d->block[s]].weight++ == 0;
        }
    return CP_MAX(counted[0] + counted[1] - levels - (counted[0] > 0 && counted[1] > 0), 0);
}

/* The phi at which half the well-counted features have a deviance above its expected median. */
static double common_dispersion(cp_arena *arena, const double *counts, const double *abundance,
                                int64_t features, const cp_design *design)
{
    const int32_t *order = cp_order(arena, abundance, features);
    const int64_t pool = CP_MAX(features / 4, CP_MIN(features, GAUGES));
    const int64_t gauges = CP_MIN(pool, GAUGES);
    model m = new_model(arena, design, 0);
    double low = 1e-4, high = 10;
    for (int step = 0; step < 10; step++) {
        m.phi = sqrt(low * high);
        int64_t balance = 0;
        for (int64_t g = 0; g < gauges; g++) {
            const int64_t f = order[features - 1 - g * pool / gauges];
            const double deviance = fit(&m, counts + f * design->samples, true);
            const double degrees = residual_degrees(&m);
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
    model m = new_model(arena, design, phi);
    double *y = CP_RAW(arena, double, design->samples);
    for (int64_t f = 0; f < features; f++) {
        for (int32_t s = 0; s < design->samples; s++)
            y[s] = counts[f * design->samples + s] + prior * design->size[s];
        fit(&m, y, true);
        effects[f] = (cp_effect){m.effect / M_LN2, NAN, NAN};
    }
}

static cp_status test_effects(cp_arena *arena, const double *counts, const double *abundance,
                              int64_t features, model *m, cp_effect *effects)
{
    double *scale = CP_RAW(arena, double, features), *degrees = CP_RAW(arena, double, features);
    double *saved = CP_RAW(arena, double, features);
    for (int64_t f = 0; f < features; f++) {
        const double *y = counts + f * m->design->samples;
        const double without = fit(m, y, false), with = fit(m, y, true);
        saved[f] = copysign(fmax(without - with, 0), m->effect);
        degrees[f] = residual_degrees(m);
        scale[f] = with / fmax(degrees[f], 1);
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

int32_t cp_replicates(const cp_design *design)
{
    int32_t count[2] = {0};
    for (int32_t s = 0; s < design->samples; s++)
        count[design->side[s]]++;
    return CP_MIN(count[0], count[1]);
}

cp_status cp_quasi_test(cp_arena *arena, const double *counts, int64_t features,
                        const cp_design *design, cp_effect **effects)
{
    *effects = CP_NEW(arena, cp_effect, features);
    cp_arena *scratch = cp_arena_new(arena);
    double *abundance = CP_RAW(scratch, double, features);
    for (int64_t f = 0; f < features; f++)
        abundance[f] = cp_total(counts + f * design->samples, design->samples) / design->samples;
    const bool replicated = cp_replicates(design) > 1;
    const double phi = replicated ? common_dispersion(scratch, counts, abundance, features, design)
                                  : USUAL_DISPERSION;
    estimate_folds(scratch, counts, features, design, phi, *effects);
    if (replicated) {
        model m = new_model(scratch, design, phi);
        CP_TRY(test_effects(scratch, counts, abundance, features, &m, *effects));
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
