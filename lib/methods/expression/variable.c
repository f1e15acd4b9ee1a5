#include "expression/variable.h"

#include "base/order.h"
#include "expression/loess.h"
#include "linalg/moments.h"

#include <math.h>

/* Takes the moments, and returns flags for the usable features that vary. */
static cp_status start(cp_arena *arena, const cp_rows *matrix, const bool *usable,
                       cp_variability *out, bool **candidate)
{
    *out = (cp_variability){.score = CP_NEW(arena, double, matrix->cols)};
    CP_TRY(cp_column_moments(arena, matrix, &out->mean, &out->variance));
    *candidate = CP_NEW(arena, bool, matrix->cols);
    for (int64_t i = 0; i < matrix->cols; i++)
        (*candidate)[i] = out->variance[i] > 0 && (!usable || usable[i]);
    return CP_OK;
}

static void rank(cp_arena *arena, const bool *candidate, int64_t features, cp_variability *out)
{
    double *key = CP_RAW(arena, double, features);
    for (int64_t i = 0; i < features; i++) {
        key[i] = candidate[i] ? -out->score[i] : INFINITY;
        out->candidates += candidate[i];
    }
    const int32_t *order = cp_order(arena, key, features);
    out->rank = CP_RAW(arena, int32_t, features);
    for (int32_t r = 0; r < features; r++)
        out->rank[order[r]] = r;
}

typedef struct {
    const double *mean;
    const float *limit; /* counts are capped here */
} capping;

/* How much of each feature's sum of squares the cap takes away. */
static void add_excess(const cp_chunk *chunk, const void *context, double *excess)
{
    const capping *cap = context;
    const int32_t *restrict index = chunk->x.index;
    const float *restrict value = chunk->x.value, *restrict limit = cap->limit;
    const int64_t end = chunk->x.start[chunk->x.rows];
#pragma GCC unroll 8
    for (int64_t e = 0; e < end; e++)
        if (__builtin_expect(value[e] > limit[index[e]], 0)) {
            const double mean = cap->mean[index[e]];
            const double full = value[e] - mean, capped = limit[index[e]] - mean;
            excess[index[e]] += full * full - capped * capped;
        }
}

cp_status cp_rank_vst(cp_arena *arena, const cp_rows *counts, const bool *usable, double span,
                      cp_variability *out)
{
    const int64_t features = counts->cols;
    const double n = (double)counts->rows, least_window = 0.4;
    bool *candidate;
    CP_TRY(start(arena, counts, usable, out, &candidate));
    cp_arena *scratch = cp_arena_new(arena);
    double *x = CP_NEW(scratch, double, features), *y = CP_NEW(scratch, double, features);
    int64_t points = 0;
    for (int64_t i = 0; i < features; i++)
        if ((candidate[i] &= out->mean[i] > 0)) {
            x[points] = log10(out->mean[i]);
            y[points++] = log10(out->variance[i]);
        }
    const double *trend = points ? cp_loess(scratch, x, y, points, span, least_window) : y;

    double *expected = CP_NEW(scratch, double, features),
           *excess = CP_NEW(scratch, double, features);
    float *limit = CP_RAW(scratch, float, features);
    for (int64_t i = 0, p = 0; i < features; i++) {
        expected[i] = candidate[i] ? exp(M_LN10 * fmin(fmax(trend[p++], -30), 30)) : INFINITY;
        limit[i] = (float)(out->mean[i] + sqrt(expected[i] * n));
    }
    CP_TRY(cp_rows_sum(counts, add_excess, &(capping){out->mean, limit}, excess, features));
    for (int64_t i = 0; i < features; i++)
        out->score[i] = candidate[i] ? (out->variance[i] - excess[i] / (n - 1)) / expected[i] : 0;
    cp_arena_free(scratch);
    rank(arena, candidate, features, out);
    return CP_OK;
}

/* Replaces the scores of the listed features by their z-scores, or by 0 if they do not differ. */
static void standardise(double *score, const int32_t *feature, int64_t count)
{
    double mean = 0, scatter = 0;
    for (int64_t i = 0; i < count; i++)
        mean += score[feature[i]] / (double)count;
    for (int64_t i = 0; i < count; i++)
        scatter += (score[feature[i]] - mean) * (score[feature[i]] - mean);
    const double spread = count > 1 ? sqrt(scatter / (double)(count - 1)) : 0;
    for (int64_t i = 0; i < count; i++)
        score[feature[i]] = spread > 1e-6 * fabs(mean) ? (score[feature[i]] - mean) / spread : 0;
}

cp_status cp_rank_fano(cp_arena *arena, const cp_rows *expression, const bool *usable,
                       const cp_fano_options *options, cp_variability *out)
{
    const int64_t features = expression->cols;
    bool *candidate;
    CP_TRY(start(arena, expression, usable, out, &candidate));
    double *key = CP_RAW(arena, double, features);
    int64_t count = 0;
    for (int64_t i = 0; i < features; i++) {
        count += candidate[i] &= out->mean[i] > 0;
        key[i] = candidate[i] ? out->mean[i] : INFINITY;
        out->score[i] = candidate[i] ? out->variance[i] / out->mean[i] : 0;
    }
    /* The bins hold equally many features, except that equal means stay together. */
    const int32_t *by_mean = cp_order(arena, key, features);
    for (int64_t b = 1, first = 0; first < count; b++) {
        int64_t end = CP_MAX(first, b * count / options->bins);
        while (end > 0 && end < count && key[by_mean[end]] == key[by_mean[end - 1]])
            end++;
        standardise(out->score, by_mean + first, end - first);
        first = end;
    }
    for (int64_t i = 0; i < features; i++)
        candidate[i] &= out->score[i] > options->least_score && out->mean[i] > options->least_mean;
    rank(arena, candidate, features, out);
    return CP_OK;
}

cp_status cp_rank_variance(cp_arena *arena, const cp_rows *values, const bool *usable,
                           cp_variability *out)
{
    bool *candidate;
    CP_TRY(start(arena, values, usable, out, &candidate));
    out->score = out->variance;
    rank(arena, candidate, values->cols, out);
    return CP_OK;
}

cp_status cp_rank_open(cp_arena *arena, const cp_rows *counts, const bool *usable,
                       cp_variability *out)
{
    bool *candidate;
    CP_TRY(start(arena, counts, usable, out, &candidate));
    CP_TRY(cp_column_entries(arena, counts, &out->score));
    for (int64_t i = 0; i < counts->cols; i++)
        out->score[i] /= (double)CP_MAX(counts->rows, 1);
    rank(arena, candidate, counts->cols, out);
    return CP_OK;
}
