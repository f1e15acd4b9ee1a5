#include "compare/design.h"

#include <math.h>
#include <string.h>

/* A term is explained if no more than this share of its sum of squares is left. */
#define EXPLAINED 1e-16

static double dot(const double *a, const double *b, int32_t count)
{
    double sum = 0;
    for (int32_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

/* Gram-Schmidt. `members` counts each block's samples. */
static void remove_explained(const cp_design *d, const double *members, double *mean, double *x)
{
    memset(mean, 0, (size_t)d->blocks * sizeof *mean);
    for (int32_t s = 0; s < d->samples; s++)
        mean[d->block[s]] += x[s] / members[d->block[s]];
    for (int32_t s = 0; s < d->samples; s++)
        x[s] -= mean[d->block[s]];
    for (const double *earlier = d->term; earlier < x; earlier += d->samples) {
        const double along = dot(x, earlier, d->samples) / dot(earlier, earlier, d->samples);
        for (int32_t s = 0; s < d->samples; s++)
            x[s] -= along * earlier[s];
    }
}

bool cp_reduce_design(cp_arena *arena, cp_design *d)
{
    double *members = CP_NEW(arena, double, 2 * (int64_t)d->blocks);
    for (int32_t s = 0; s < d->samples; s++)
        members[d->block[s]]++;
    int64_t kept = 0;
    bool free_of_others = false;
    for (int64_t t = 0; t < d->terms; t++) {
        double *x = d->term + kept * d->samples;
        memmove(x, d->term + t * d->samples, (size_t)d->samples * sizeof *x);
        const double whole = dot(x, x, d->samples);
        remove_explained(d, members, members + d->blocks, x);
        free_of_others = dot(x, x, d->samples) > EXPLAINED * whole;
        kept += free_of_others;
    }
    d->terms = (int32_t)kept;
    cp_release(members);
    return free_of_others;
}

int32_t cp_residual_degrees(cp_arena *arena, const cp_design *d, const bool *counted)
{
    if (!counted)
        return d->samples - d->blocks - d->terms;
    cp_arena *scratch = cp_arena_new(arena);
    cp_design part = {.blocks = d->blocks,
                      .block = CP_RAW(scratch, int32_t, d->samples),
                      .terms = d->terms,
                      .term = CP_RAW(scratch, double, (int64_t)d->terms * d->samples)};
    bool *occupied = CP_NEW(scratch, bool, d->blocks);
    int32_t levels = 0;
    for (int32_t s = 0; s < d->samples; s++)
        if (counted[s]) {
            part.block[part.samples++] = d->block[s];
            levels += !occupied[d->block[s]];
            occupied[d->block[s]] = true;
        }
    for (int64_t from = 0, to = 0; from < (int64_t)d->terms * d->samples; from++)
        if (counted[from % d->samples])
            part.term[to++] = d->term[from];
    cp_reduce_design(scratch, &part);
    cp_arena_free(scratch);
    return part.samples - levels - part.terms;
}

double cp_least_squares_t(cp_arena *arena, const cp_design *d, const double *value)
{
    const int64_t n = d->samples, degrees = cp_residual_degrees(arena, d, NULL);
    const double *last = d->term + (d->terms - 1) * n;
    cp_design wider = *d;
    wider.term = CP_RAW(arena, double, (++wider.terms * n));
    double *residual = wider.term + d->terms * n;
    memcpy(wider.term, d->term, (size_t)(d->terms * n) * sizeof *last);
    memcpy(residual, value, (size_t)n * sizeof *value);
    if (!cp_reduce_design(arena, &wider) || degrees == 0)
        return INFINITY;
    return dot(last, value, d->samples) /
           sqrt(dot(last, last, d->samples) * dot(residual, residual, d->samples) /
                (double)degrees);
}

int32_t cp_replicates(const cp_design *design)
{
    int32_t count[2] = {0};
    for (int32_t s = 0; s < design->samples; s++)
        count[design->side[s]]++;
    return CP_MIN(count[0], count[1]);
}
