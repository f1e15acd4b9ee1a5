#include "graph/search_limit.h"

#include "base/order.h"

static const double wanted_recall = 0.96; /* leaves 0.95 room for the error of the sample */

/* One sampled query. */
typedef struct {
    const int32_t *neighbour;
    float farthest;
    const float *gap; /* of each list */
} probe;

static float least_limit(cp_arena *arena, const cp_inverted *index, const probe *probes, int count,
                         int k, float weight)
{
    double *remote = CP_NEW(arena, double, (int64_t)count *k);
    for (int p = 0; p < count; p++)
        for (int j = 0; j < k && probes[p].farthest > 0; j++) {
            const cp_slab *slab = &index->slab[index->slab_of[probes[p].neighbour[j]]];
            const double d = probes[p].farthest;
            remote[(int64_t)p * k + j] =
                probes[p].gap[slab->list] / d + weight * slab->outness / (d * d);
        }
    return (float)fmax(cp_quantile(remote, (int64_t)count * k, wanted_recall), 1e-3);
}

static int64_t points_within(const cp_inverted *index, const probe *probes, int count,
                             cp_search_limit r)
{
    int64_t points = 0;
    for (const probe *p = probes; p < probes + count; p++)
        for (const cp_slab *slab = index->slab; slab < index->slab + index->start[index->lists];
             slab++)
            if (!cp_is_beyond(r, p->gap[slab->list], slab->outness, p->farthest * p->farthest))
                points += slab->points.rows;
    return points;
}

cp_search_limit cp_choose_search_limit(cp_arena *arena, const cp_inverted *index,
                                       const cp_dense *queries, const int32_t *home,
                                       const int32_t *sample, int count, const cp_neighbours *exact)
{
    static const float weights[] = {0, 0.2f, 0.4f};
    cp_arena *scratch = cp_arena_new(arena);
    probe *probes = CP_RAW(scratch, probe, count);
    int32_t *homes = CP_RAW(scratch, int32_t, count);
    for (int p = 0; p < count; p++)
        homes[p] = home[sample[p]];
    const cp_dense sampled = cp_dense_take(scratch, queries, sample, count);
    const cp_dense columns = cp_as_columns(scratch, &sampled);
    const cp_dense by_list = cp_list_gaps(index, &columns, count, homes,
                                          CP_RAW(scratch, float, columns.cols * index->lists));
    const cp_dense gaps = cp_dense_transpose(scratch, &by_list);
    for (int p = 0; p < count; p++) {
        const int64_t row = (int64_t)sample[p] * exact->k;
        probes[p] =
            (probe){exact->index + row, exact->distance[row + exact->k - 1], cp_row(&gaps, p)};
    }
    cp_search_limit best = CP_EXACT_SEARCH;
    int64_t least = INT64_MAX;
    for (int w = 0; w < CP_LENGTH(weights); w++) {
        const cp_search_limit r = {least_limit(scratch, index, probes, count, exact->k, weights[w]),
                                   weights[w]};
        const int64_t points = points_within(index, probes, count, r);
        if (points < least) {
            least = points;
            best = r;
        }
    }
    cp_arena_free(scratch);
    return best;
}
