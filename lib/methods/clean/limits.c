#include "clean/limits.h"

#include "clean/ranks.h"

#include <math.h>

enum {
    LEAST_FEATURES = 100, /* in a smaller panel, the number detected is biology and not quality */
    LEAST_GENES = 20,     /* with fewer, no type can be recognised */
    LEAST_MARKERS = 3,
    LEAST_CELLS = 5
};

cp_automatic_limits cp_find_limits(cp_arena *arena, const cp_quality *quality, int64_t features,
                                   bool logs)
{
    const double mads = 3, mito_mads = 4, healthy_mito = 10;
    cp_arena *scratch = cp_arena_new(arena);
    cp_rank_curve curve = {0};
    if (!logs)
        curve = cp_find_knee(scratch, quality->total, quality->cells, CP_AMBIENT_LIMIT);
    double *genes = CP_RAW(scratch, double, quality->cells);
    double *mito = CP_RAW(scratch, double, quality->cells);
    int64_t count = 0;
    for (int64_t i = 0; i < quality->cells; i++)
        if (quality->genes[i] > 0 && (!curve.unfiltered || quality->total[i] >= curve.inflection)) {
            genes[count] = log(quality->genes[i]);
            mito[count++] = quality->mito_percent[i];
        }
    cp_automatic_limits limits = {1, -1, curve.unfiltered};
    if (count && features >= LEAST_FEATURES) {
        const cp_spread spread = cp_robust_spread(genes, count);
        const double fall = fmin(fmax(mads * spread.deviation, log(3)), log(10));
        limits.min_genes = fmax(1, round(exp(spread.median - fall)));
    }
    if (count && quality->mito_features && !logs) {
        const cp_spread spread = cp_robust_spread(mito, count);
        const double most = round(10 * (spread.median + mito_mads * spread.deviation)) / 10;
        limits.max_mito = fmin(fmax(most, healthy_mito), 100);
    }
    cp_arena_free(scratch);
    return limits;
}

typedef struct {
    const int32_t *genes;
    double min_genes;
    bool *marker, *small;
    double least_share;
} search;

enum { IN_LARGE, IN_SMALL, SMALL_CELLS, SUMS };

static bool is_candidate(const search *among, int64_t cell)
{
    return among->genes[cell] < among->min_genes && among->genes[cell] >= LEAST_GENES;
}

static void add_counts(const cp_chunk *chunk, const void *context, double *sums)
{
    const search *among = context;
    const cp_sparse *x = &chunk->x;
    for (int64_t r = 0; r < x->rows; r++)
        if (among->genes[chunk->first + r] >= among->min_genes) {
            for (int64_t e = x->start[r]; e < x->start[r + 1]; e++)
                sums[IN_LARGE * x->cols + x->index[e]] += x->value[e];
        } else if (is_candidate(among, chunk->first + r)) {
            for (int64_t e = x->start[r]; e < x->start[r + 1]; e++) {
                sums[IN_SMALL * x->cols + x->index[e]] += x->value[e];
                sums[SMALL_CELLS * x->cols + x->index[e]]++;
            }
        }
}

/* Markers have several times the share in the candidates that they have in the other cells, and
 * not by chance. Returns false if they are too few. */
static bool find_markers(const double *sums, const char *const *names, int64_t genes, search *among)
{
    const double fold = 4, z = 5;
    const double *large = sums + IN_LARGE * genes, *small = sums + IN_SMALL * genes;
    double large_total = 0, small_total = 0, usual_share = 0;
    int64_t markers = 0;
    for (int64_t g = 0; g < genes; g++) {
        large_total += large[g];
        small_total += cp_is_mitochondrial(names[g]) ? 0 : small[g];
    }
    for (int64_t g = 0; g < genes && large_total > 0; g++) {
        const double expected = small_total * large[g] / large_total;
        among->marker[g] =
            sums[SMALL_CELLS * genes + g] >= LEAST_CELLS && small[g] >= fold * expected &&
            small[g] >= expected + z * sqrt(expected + 1) && !cp_is_mitochondrial(names[g]);
        markers += among->marker[g];
        usual_share += among->marker[g] ? large[g] / large_total : 0;
    }
    among->least_share = fmax(0.05, 3 * usual_share);
    return markers >= LEAST_MARKERS;
}

static void flag_small(const cp_chunk *chunk, void *context)
{
    const search *among = context;
    const cp_sparse *x = &chunk->x;
    for (int64_t r = 0; r < x->rows; r++) {
        if (!is_candidate(among, chunk->first + r))
            continue;
        double total = 0, own = 0;
        int markers = 0;
        for (int64_t e = x->start[r]; e < x->start[r + 1]; e++) {
            total += x->value[e];
            own += among->marker[x->index[e]] ? x->value[e] : 0;
            markers += among->marker[x->index[e]];
        }
        among->small[chunk->first + r] =
            markers >= LEAST_MARKERS && own >= among->least_share * total;
    }
}

cp_status cp_find_small_cells(cp_arena *arena, const cp_rows *counts, const char *const *names,
                              const cp_quality *quality, double min_genes, bool **small)
{
    *small = CP_NEW(arena, bool, counts->rows);
    search among = {.genes = quality->genes, .min_genes = min_genes, .small = *small};
    int64_t candidates = 0;
    for (int64_t i = 0; i < counts->rows; i++)
        candidates += is_candidate(&among, i);
    if (candidates < LEAST_CELLS)
        return CP_OK;
    cp_arena *scratch = cp_arena_new(arena);
    double *sums = cp_new_sums(scratch, SUMS * counts->cols);
    among.marker = CP_NEW(scratch, bool, counts->cols);
    CP_TRY(cp_rows_sum(counts, add_counts, &among, sums, SUMS * counts->cols));
    if (find_markers(sums, names, counts->cols, &among))
        CP_TRY(cp_rows_each(counts, flag_small, &among));
    cp_arena_free(scratch);
    return CP_OK;
}
