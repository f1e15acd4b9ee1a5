#include "compare/classifier.h"

#include "base/fastmath.h"
#include "base/order.h"
#include "compare/pseudobulk.h"

#include <math.h>
#include <string.h>

/* More genes add more noise than signal to the profile of a small cluster. */
enum { MOST_GENES = 1000 };
/* Each profile is drawn towards that of all cells, as if by this many of their counts. */
#define SMOOTHING 2000.0

/* Minus each feature's deviance from having one share of every cluster's counts. */
static double *rank_features(cp_arena *arena, const double *profile, const double *pooled,
                             const cp_sample_sums *sums)
{
    double *key = CP_NEW(arena, double, sums->features);
    const double all = cp_total(pooled, sums->features);
    for (int32_t k = 0; k < sums->clusters; k++) {
        const double *own = profile + k * sums->features;
        const double share = cp_total(own, sums->features) / all;
        for (int64_t f = 0; f < sums->features; f++)
            key[f] -= own[f] > 0 ? own[f] * log(own[f] / (share * pooled[f])) : 0;
    }
    return key;
}

cp_count_classifier cp_fit_count_classifier(cp_arena *arena, const cp_sample_sums *sums,
                                            const int *side)
{
    cp_arena *scratch = cp_arena_new(arena);
    const int64_t features = sums->features, genes = CP_MIN(features, MOST_GENES);
    const cp_count_classifier c = {
        CP_RAW(arena, int32_t, features), cp_dense_new(arena, genes, sums->clusters),
        cp_dense_new(arena, genes, sums->clusters), CP_NEW(arena, double, sums->clusters),
        CP_NEW(arena, float, sums->clusters)};
    double *profile = CP_NEW(scratch, double, (sums->clusters * features));
    double *pooled = CP_NEW(scratch, double, features), used = 0;
    for (int32_t k = 0; k < sums->clusters; k++) {
        double *own = profile + k * features;
        c.log_cells[k] =
            (float)log(cp_add_side(sums, k, side, 0, own) + cp_add_side(sums, k, side, 1, own));
        for (int64_t f = 0; f < features; f++)
            pooled[f] += own[f];
    }
    const int32_t *order =
        cp_order(scratch, rank_features(scratch, profile, pooled, sums), features);
    for (int32_t r = 0; r < features; r++) {
        c.row[order[r]] = r < genes ? r : -1;
        used += r < genes ? pooled[order[r]] + 1 : 0;
    }
    for (int64_t r = 0; r < genes; r++)
        for (int32_t k = 0; k < sums->clusters; k++) {
            const double count =
                profile[k * features + order[r]] + SMOOTHING * (pooled[order[r]] + 1) / used;
            cp_row(&c.count, r)[k] = (float)count;
            cp_row(&c.log_of, r)[k] = (float)log(count);
            c.total[k] += count;
        }
    cp_arena_free(scratch);
    return c;
}

int32_t cp_classify_counts(const cp_count_classifier *c, const cp_sparse *cell,
                           const float *thinned, int32_t own, float *room)
{
    const int64_t clusters = c->count.cols, first = cell->start[0];
    double left = 0, whole = 0, without_it = c->log_cells[own];
    memcpy(room, c->log_cells, (size_t)clusters * sizeof *room);
    for (int64_t e = first; e < cell->start[1]; e++) {
        const int32_t r = c->row[cell->index[e]];
        const float count = thinned[e - first];
        whole += r >= 0 ? cell->value[e] : 0;
        if (r < 0 || count <= 0)
            continue;
        const float *log_of = cp_row(&c->log_of, r);
#pragma omp simd
        for (int64_t k = 0; k < clusters; k++)
            room[k] += count * log_of[k];
        without_it += count * cp_logf(CP_MAX(cp_row(&c->count, r)[own] - cell->value[e], 1e-6f));
        left += count;
    }
    int32_t best = own;
    double highest = without_it - left * log(fmax(c->total[own] - whole, 1));
    for (int32_t k = 0; k < clusters; k++) {
        const double score = room[k] - left * log(c->total[k]);
        if (k != own && score > highest) {
            highest = score;
            best = k;
        }
    }
    return best;
}
