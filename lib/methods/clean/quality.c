#include "clean/quality.h"

#include "base/order.h"

#include <math.h>
#include <string.h>
#include <strings.h>

bool cp_is_mitochondrial(const char *name)
{
    const char *symbol = strrchr(name, '_') ? strrchr(name, '_') + 1 : name;
    return !strncasecmp(symbol, "mt-", 3) || !strncasecmp(symbol, "mt:", 3);
}

typedef struct {
    const cp_quality *out;
    const bool *mito;
    int32_t first_mito, last_mito; /* they usually adjoin, so a row is searched only between them */
} meter;

static double mitochondrial_counts(const meter *by, const int32_t *gene, const float *value,
                                   int64_t count)
{
    int64_t e = 0;
    for (int64_t step = count / 2; step > 0; step /= 2)
        e += gene[e + step] < by->first_mito ? step : 0;
    double sum = 0;
    for (; e < count && gene[e] <= by->last_mito; e++)
        sum += by->mito[gene[e]] ? value[e] : 0;
    return sum;
}

CP_VECTORISED static void measure_chunk(const cp_chunk *chunk, const void *context, double *cells)
{
    const meter *by = context;
    const cp_sparse *x = &chunk->x;
    for (int64_t r = 0, i = chunk->first; r < x->rows; r++, i++) {
        const int32_t *gene = x->index + x->start[r];
        const float *value = x->value + x->start[r];
        const int64_t count = x->start[r + 1] - x->start[r];
        const double total = cp_row_total(x, r);
        for (int64_t e = 0; e < count; e++)
            cells[gene[e]]++;
        by->out->total[i] = total;
        by->out->genes[i] = (int32_t)count;
        by->out->mito_percent[i] =
            total > 0 ? 100 * mitochondrial_counts(by, gene, value, count) / total : 0;
    }
}

cp_status cp_measure_quality(cp_arena *arena, const cp_rows *counts, const char *const *names,
                             cp_quality *out, double **cells)
{
    *out =
        (cp_quality){counts->rows, CP_RAW(arena, double, counts->rows),
                     CP_RAW(arena, double, counts->rows), CP_RAW(arena, int32_t, counts->rows), 0};
    bool *mito = CP_NEW(arena, bool, counts->cols);
    meter by = {out, mito, 0, -1};
    for (int32_t g = 0; g < counts->cols; g++)
        if ((mito[g] = cp_is_mitochondrial(names[g]))) {
            by.first_mito = out->mito_features++ ? by.first_mito : g;
            by.last_mito = g;
        }
    *cells = CP_NEW(arena, double, counts->cols);
    return cp_rows_sum(counts, measure_chunk, &by, *cells, counts->cols);
}

cp_quality cp_quality_take(cp_arena *arena, const cp_quality *all, const int32_t *cell,
                           int64_t count)
{
    const cp_quality some = {count, CP_RAW(arena, double, count), CP_RAW(arena, double, count),
                             CP_RAW(arena, int32_t, count), all->mito_features};
    for (int64_t i = 0; i < count; i++) {
        some.total[i] = all->total[cell[i]];
        some.mito_percent[i] = all->mito_percent[cell[i]];
        some.genes[i] = all->genes[cell[i]];
    }
    return some;
}

cp_spread cp_robust_spread(double *values, int64_t count)
{
    const double normal_scale = 1.4826, median = cp_quantile(values, count, 0.5);
    for (int64_t i = 0; i < count; i++)
        values[i] = fabs(values[i] - median);
    return (cp_spread){median, normal_scale * cp_quantile(values, count, 0.5)};
}

/* Flags the kept cells whose value is too far from the kept cells' median. A measure on which
 * most cells agree exactly has no spread, and flags none. */
static void flag_outliers(cp_arena *arena, const double *value, const bool *keep, int64_t cells,
                          double mads, bool both_sides, bool *outlier)
{
    double *work = CP_RAW(arena, double, cells);
    int64_t count = 0;
    for (int64_t i = 0; i < cells; i++)
        if (keep[i])
            work[count++] = value[i];
    if (!count)
        return;
    const cp_spread spread = cp_robust_spread(work, count);
    const double median = spread.median, allowed = mads * spread.deviation;
    for (int64_t i = 0; allowed > 0 && i < cells; i++)
        outlier[i] |=
            keep[i] && (both_sides ? fabs(value[i] - median) : value[i] - median) > allowed;
}

static int32_t drop_outliers(cp_arena *arena, const cp_quality *quality, double mads, bool *keep)
{
    const int64_t cells = quality->cells;
    double *total = CP_RAW(arena, double, cells), *genes = CP_RAW(arena, double, cells);
    for (int64_t i = 0; i < cells; i++) {
        total[i] = log1p(fmax(quality->total[i], 0));
        genes[i] = log1p(quality->genes[i]);
    }
    bool *outlier = CP_NEW(arena, bool, cells);
    flag_outliers(arena, total, keep, cells, mads, true, outlier);
    flag_outliers(arena, genes, keep, cells, mads, true, outlier);
    flag_outliers(arena, quality->mito_percent, keep, cells, mads, false, outlier);
    int32_t dropped = 0;
    for (int64_t i = 0; i < cells; i++) {
        dropped += outlier[i];
        keep[i] &= !outlier[i];
    }
    return dropped;
}

bool *cp_judge_quality(cp_arena *arena, const cp_quality *quality,
                       bool *const spared[CP_QUALITY_LIMITS], const double limit[CP_QUALITY_LIMITS],
                       int32_t failed[CP_QUALITY_LIMITS])
{
    bool *keep = CP_NEW(arena, bool, quality->cells);
    memset(failed, 0, CP_QUALITY_LIMITS * sizeof *failed);
    for (int64_t i = 0; i < quality->cells; i++) {
        const double value[CP_MAX_MADS] = {quality->genes[i], quality->genes[i], quality->total[i],
                                           quality->total[i], quality->mito_percent[i]};
        keep[i] = true;
        for (int l = 0; keep[i] && l < CP_MAX_MADS; l++) {
            const bool floor = l == CP_MIN_GENES || l == CP_MIN_COUNTS;
            const bool off = floor ? limit[l] <= 0 : limit[l] < 0;
            keep[i] = off || (spared[l] && spared[l][i]) ||
                      (floor ? value[l] >= limit[l] : value[l] <= limit[l]);
            failed[l] += !keep[i];
        }
    }
    if (limit[CP_MAX_MADS] > 0)
        failed[CP_MAX_MADS] = drop_outliers(arena, quality, limit[CP_MAX_MADS], keep);
    return keep;
}
