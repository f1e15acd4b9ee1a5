#include "clean/limits.h"

#include "base/order.h"
#include "clean/own_genes.h"
#include "clean/ranks.h"

#include <math.h>

enum {
    LEAST_FEATURES = 100, /* in a smaller panel, the number detected is biology and not quality */
    LEAST_GENES = 20      /* with fewer, no type can be recognised */
};

/* Overwrites the percentages; count > 0. */
static double mito_limit(double *percent, int64_t count)
{
    const double mads = 4, healthy = 10;
    const cp_spread spread = cp_robust_spread(percent, count);
    const double most = round(10 * (spread.median + mads * spread.deviation)) / 10;
    return fmin(fmax(most, healthy), 100);
}

cp_automatic_limits cp_find_limits(cp_arena *arena, const cp_quality *quality, int64_t features,
                                   bool logs)
{
    const double mads = 3;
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
    if (count && quality->mito_features && !logs)
        limits.max_mito = mito_limit(mito, count);
    cp_arena_free(scratch);
    return limits;
}

cp_status cp_find_small_cells(cp_arena *arena, const cp_rows *counts, const char *const *names,
                              const cp_quality *quality, double min_genes, bool **small)
{
    cp_cell_role *role = CP_RAW(arena, cp_cell_role, quality->cells);
    for (int64_t i = 0; i < quality->cells; i++)
        role[i] = quality->genes[i] >= min_genes     ? CP_USUAL_CELL
                  : quality->genes[i] >= LEAST_GENES ? CP_CANDIDATE_CELL
                                                     : CP_IGNORED_CELL;
    CP_TRY(cp_find_own_type(arena, counts, names, role, small));
    for (int64_t i = 0; i < quality->cells; i++)
        (*small)[i] &= role[i] == CP_CANDIDATE_CELL;
    cp_release(role);
    return CP_OK;
}

cp_status cp_find_mito_rich_cells(cp_arena *arena, const cp_rows *counts, const char *const *names,
                                  const cp_quality *quality, double max_mito, bool **rich)
{
    double *work = CP_RAW(arena, double, quality->cells);
    for (int64_t i = 0; i < quality->cells; i++)
        work[i] = quality->genes[i];
    const double intact = fmax(cp_quantile(work, quality->cells, 0.5) / 2, LEAST_GENES);
    cp_cell_role *role = CP_RAW(arena, cp_cell_role, quality->cells);
    for (int64_t i = 0; i < quality->cells; i++)
        role[i] = quality->mito_percent[i] <= max_mito ? CP_USUAL_CELL
                  : quality->genes[i] >= intact        ? CP_CANDIDATE_CELL
                                                       : CP_IGNORED_CELL;
    CP_TRY(cp_find_own_type(arena, counts, names, role, rich));
    int64_t count = 0;
    for (int64_t i = 0; i < quality->cells; i++)
        if ((*rich)[i])
            work[count++] = quality->mito_percent[i];
    const double own_limit = count ? mito_limit(work, count) : 0;
    for (int64_t i = 0; i < quality->cells; i++)
        (*rich)[i] &= role[i] == CP_CANDIDATE_CELL && quality->mito_percent[i] <= own_limit;
    cp_release(role);
    cp_release(work);
    return CP_OK;
}
