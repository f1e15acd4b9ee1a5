#include "markers/sums.h"

#include "base/fastmath.h"

#include <math.h>

/* The pass keeps these for each group and feature, side by side in one cache line. */
enum { EXPRESSED, SUM, SQUARES, LINEAR, TERMS };
enum { RUN = 256 };

typedef struct {
    const int32_t *group;
    cp_value_scale scale;
} grouping;

CP_VECTORISED static void add_run(const int32_t *index, const float *value, int64_t count,
                                  cp_value_scale scale, double *sums)
{
    /* The terms are laid out first: a vector load of values just stored one by one would stall. */
    double term[RUN][TERMS];
    for (int64_t i = 0; i < count; i++)
        __builtin_prefetch(sums + (int64_t)index[i] * TERMS, 1);
    for (int64_t i = 0; i < count; i++) {
        const float above = CP_MAX(value[i], 0), grown = cp_expf(CP_MIN(value[i], 88)) - 1;
        term[i][EXPRESSED] = value[i] > 0 ? 1.f : 0.f;
        term[i][SUM] = above;
        term[i][SQUARES] = (double)above * above;
        term[i][LINEAR] = scale == CP_SIGNED_VALUES ? value[i] : grown;
    }
    for (int64_t i = 0; i < count; i++) {
        double *to = sums + (int64_t)index[i] * TERMS;
#pragma omp simd
        for (int t = 0; t < TERMS; t++)
            to[t] += term[i][t];
    }
}

static void add_chunk(const cp_chunk *chunk, const void *context, double *sums)
{
    const grouping *by = context;
    const cp_sparse *x = &chunk->x;
    for (int64_t r = 0; r < x->rows; r++) {
        const int32_t group = by->group[chunk->first + r];
        if (group < 0)
            continue;
        for (int64_t at = x->start[r]; at < x->start[r + 1]; at += RUN)
            add_run(x->index + at, x->value + at, CP_MIN(RUN, x->start[r + 1] - at), by->scale,
                    sums + group * x->cols * TERMS);
    }
}

cp_status cp_sum_groups(cp_arena *arena, const cp_rows *values, const int32_t *group,
                        int32_t groups, cp_value_scale scale, cp_group_sums *out)
{
    cp_arena *scratch = cp_arena_new(arena);
    const int64_t features = values->cols, width = groups * features * TERMS;
    double *terms = cp_new_sums(scratch, width), *cells = CP_NEW(scratch, double, groups);
    CP_TRY(cp_rows_sum(values, add_chunk, &(grouping){group, scale}, terms, width));
    for (int64_t r = 0; r < values->rows; r++)
        if (group[r] >= 0)
            cells[group[r]]++;

    *out = (cp_group_sums){groups, features, scale, CP_RAW(arena, cp_sums, groups * features),
                           CP_NEW(arena, cp_sums, features)};
    cp_make_ready(out->sums, groups * features * (int64_t)sizeof(cp_sums));
    for (int64_t at = 0; at < groups * features; at++) {
        const double *t = terms + at * TERMS;
        out->sums[at] =
            (cp_sums){cells[at / features], t[EXPRESSED], t[SUM], t[SQUARES], t[LINEAR]};
        out->total[at % features] = cp_sums_plus(&out->total[at % features], &out->sums[at]);
    }
    cp_arena_free(scratch);
    return CP_OK;
}

cp_sums cp_sums_plus(const cp_sums *a, const cp_sums *b)
{
    return (cp_sums){a->cells + b->cells, a->expressed + b->expressed, a->sum + b->sum,
                     a->squares + b->squares, a->linear + b->linear};
}

cp_sums cp_sums_minus(const cp_sums *whole, const cp_sums *part)
{
    return (cp_sums){whole->cells - part->cells, whole->expressed - part->expressed,
                     whole->sum - part->sum, whole->squares - part->squares,
                     whole->linear - part->linear};
}

static double log_mean(const cp_sums *s, cp_value_scale scale)
{
    const double mean = s->cells > 0 ? s->linear / s->cells : 0;
    return scale == CP_SIGNED_VALUES ? mean : log1p(fmax(mean, 0));
}

double cp_log_fold_change(const cp_sums *a, const cp_sums *b, cp_value_scale scale)
{
    return log_mean(a, scale) - log_mean(b, scale);
}
