#include "compare/glm.h"

#include "linalg/blas.h"

#include <math.h>
#include <string.h>

/* A fitted count below this is a zero that the model explains exactly. */
#define NEGLIGIBLE 1e-4
/* The most that a round may move a log mean. */
#define LONGEST_STEP 2.0
/* Keeps the equations solvable as a coefficient heads for infinity. */
#define RIDGE 1e-11

enum { MOST_ROUNDS = 50 };

struct cp_glm_work {
    cp_arena *arena;
    double *score, *weight, *move; /* for each sample */
    double *block_score, *block_weight;
    double *block_mean;                      /* [term * blocks + block], weighted */
    double *centred;                         /* the terms less those means */
    double *information, *gradient, *change; /* of the coefficients */
    bool *counted;
};

cp_glm cp_glm_new(cp_arena *arena, const cp_design *d, double phi)
{
    const int64_t n = d->samples, p = d->terms;
    struct cp_glm_work *w = CP_NEW(arena, struct cp_glm_work, 1);
    *w = (struct cp_glm_work){.arena = arena,
                              .score = CP_NEW(arena, double, n),
                              .weight = CP_NEW(arena, double, n),
                              .move = CP_NEW(arena, double, n),
                              .block_score = CP_NEW(arena, double, d->blocks),
                              .block_weight = CP_NEW(arena, double, d->blocks),
                              .block_mean = CP_NEW(arena, double, (p * d->blocks)),
                              .centred = CP_NEW(arena, double, (p * n)),
                              .information = CP_NEW(arena, double, (p * p)),
                              .gradient = CP_NEW(arena, double, p),
                              .change = CP_NEW(arena, double, p),
                              .counted = CP_NEW(arena, bool, n)};
    return (cp_glm){d, phi, CP_NEW(arena, double, p), CP_NEW(arena, double, n), w};
}

static void sum_by_block(const cp_design *d, const double *values, double *sums)
{
    if (d->blocks == 1) {
        double sum = 0;
#pragma omp simd reduction(+ : sum)
        for (int32_t s = 0; s < d->samples; s++)
            sum += values[s];
        *sums = sum;
        return;
    }
    memset(sums, 0, (size_t)d->blocks * sizeof *sums);
    for (int32_t s = 0; s < d->samples; s++)
        sums[d->block[s]] += values[s];
}

void cp_glm_start(cp_glm *m, const double *y)
{
    const cp_design *d = m->design;
    double *count = m->work->block_score, *size = m->work->block_weight;
    sum_by_block(d, y, count);
    sum_by_block(d, d->size, size);
    for (int32_t s = 0; s < d->samples; s++)
        m->mean[s] = d->size[s] * (count[d->block[s]] + 1e-10) / size[d->block[s]];
    memset(m->coefficient, 0, (size_t)d->terms * sizeof *m->coefficient);
}

/* Centring the terms within each block takes the levels out of the equations, so a round costs no
 * more with a hundred donors than with one. */
static void set_up_equations(const cp_design *d, struct cp_glm_work *w, int64_t terms)
{
    const int64_t n = d->samples;
    for (int64_t t = 0; t < terms; t++) {
        double *centred = w->centred + t * n, *mean = w->block_mean + t * d->blocks;
        for (int64_t s = 0; s < n; s++)
            w->move[s] = w->weight[s] * d->term[t * n + s];
        sum_by_block(d, w->move, mean);
        for (int32_t b = 0; b < d->blocks; b++)
            mean[b] /= w->block_weight[b];
        double gradient = 0;
#pragma omp simd reduction(+ : gradient)
        for (int64_t s = 0; s < n; s++) {
            centred[s] = d->term[t * n + s] - mean[d->block[s]];
            gradient += centred[s] * w->score[s];
        }
        w->gradient[t] = gradient;
        for (int64_t u = 0; u <= t; u++) {
            double sum = 0;
#pragma omp simd reduction(+ : sum)
            for (int64_t s = 0; s < n; s++)
                sum += w->weight[s] * centred[s] * w->centred[u * n + s];
            w->information[t * terms + u] = w->information[u * terms + t] =
                u == t ? sum * (1 + RIDGE) + 1e-300 : sum;
        }
    }
}

static void solve_equations(struct cp_glm_work *w, int32_t terms)
{
    memcpy(w->change, w->gradient, (size_t)terms * sizeof *w->change);
    if (terms == 1)
        w->change[0] /= w->information[0];
    else if (terms > 1 && cp_solve(w->information, w->change, terms, 1) != CP_OK)
        memset(w->change, 0, (size_t)terms * sizeof *w->change);
}

/* One round of Fisher scoring. Returns about the deviance that it saves. */
static double improve(cp_glm *m, const double *y, int32_t terms)
{
    const cp_design *d = m->design;
    struct cp_glm_work *w = m->work;
#pragma omp simd
    for (int32_t s = 0; s < d->samples; s++) {
        const double precision = 1 / (1 + m->phi * m->mean[s]);
        w->score[s] = (y[s] - m->mean[s]) * precision;
        w->weight[s] = m->mean[s] * precision;
    }
    sum_by_block(d, w->score, w->block_score);
    sum_by_block(d, w->weight, w->block_weight);
    set_up_equations(d, w, terms);
    solve_equations(w, terms);

    for (int32_t b = 0; b < d->blocks; b++)
        w->block_score[b] /= w->block_weight[b];
    double gain = 0, longest = LONGEST_STEP;
    for (int32_t s = 0; s < d->samples; s++) {
        double move = w->block_score[d->block[s]];
        for (int64_t t = 0; t < terms; t++)
            move += w->change[t] * w->centred[t * d->samples + s];
        w->move[s] = move;
        gain += move * w->score[s];
        longest = CP_MAX(longest, m->mean[s] > NEGLIGIBLE ? fabs(move) : move);
    }
    const double share = LONGEST_STEP / longest;
    for (int32_t s = 0; s < d->samples; s++)
        m->mean[s] = CP_MAX(m->mean[s] * exp(share * w->move[s]), 1e-100);
    for (int32_t t = 0; t < terms; t++)
        m->coefficient[t] += share * w->change[t];
    return gain;
}

double cp_glm_fit(cp_glm *m, const double *y, int32_t terms)
{
    for (int round = 0; round < MOST_ROUNDS; round++)
        if (improve(m, y, terms) < 1e-5)
            break;
    double deviance = 0;
    for (int32_t s = 0; s < m->design->samples; s++) {
        const double mean = m->mean[s], shape = 1 / m->phi;
        deviance += (y[s] > 0 ? y[s] * log(y[s] / mean) : 0) -
                    (y[s] + shape) * log1p((y[s] - mean) / (mean + shape));
    }
    return fmax(2 * deviance, 0);
}

int32_t cp_glm_degrees(const cp_glm *m)
{
    bool all = true;
    for (int32_t s = 0; s < m->design->samples; s++)
        all &= m->work->counted[s] = m->mean[s] > NEGLIGIBLE;
    return cp_residual_degrees(m->work->arena, m->design, all ? NULL : m->work->counted);
}
