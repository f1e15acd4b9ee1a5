#include "integrate/rematch.h"

#include <math.h>

typedef struct {
    const cp_batch_cluster *cluster;
    cp_dense centres;
    double *spread;
    const bool *linked;
} clouds;

static float closeness(const void *context, cp_match *pair)
{
    const clouds *all = context;
    const cp_batch_cluster *a = &all->cluster[pair->a], *b = &all->cluster[pair->b];
    pair->evidence = CP_BY_NEARNESS;
    if (!a->confident || !b->confident || !all->linked[a->batch] || !all->linked[b->batch])
        return -INFINITY;
    const float gap = cp_squared_distance(cp_row(&all->centres, pair->a),
                                          cp_row(&all->centres, pair->b), all->centres.cols);
    return -gap / (float)((all->spread[pair->a] + all->spread[pair->b]) / 2 + 1e-12);
}

void cp_rematch(cp_arena *arena, const cp_dense *points, const int32_t *cluster,
                cp_matching *matching)
{
    const clouds all = {
        matching->cluster, cp_group_means(arena, points, cluster, (int32_t)matching->clusters),
        CP_NEW(arena, double, matching->clusters), cp_matched_batches(arena, matching)};
    for (int64_t i = 0; i < points->rows; i++)
        if (cluster[i] >= 0)
            all.spread[cluster[i]] +=
                cp_squared_distance(cp_row(points, i), cp_row(&all.centres, cluster[i]),
                                    points->cols) /
                (double)matching->cluster[cluster[i]].cells;
    const cp_matching old = *matching;
    matching->match = NULL;
    matching->matches = matching->match_capacity = 0;
    cp_match_above(arena, matching, closeness, &all, -1, true);

    const int64_t batches = matching->batches.count;
    int32_t *taken = CP_NEW(arena, int32_t, matching->clusters * batches);
    for (int32_t m = 0; m < matching->matches; m++) {
        const int32_t a = matching->match[m].a, b = matching->match[m].b;
        taken[a * batches + old.cluster[b].batch] = taken[b * batches + old.cluster[a].batch] =
            m + 1;
    }
    for (int64_t m = 0; m < old.matches; m++) {
        const int32_t a = old.match[m].a, b = old.match[m].b;
        const int32_t of_a = taken[a * batches + old.cluster[b].batch],
                      of_b = taken[b * batches + old.cluster[a].batch];
        if (of_a && of_a == of_b)
            matching->match[of_a - 1] = old.match[m];
        else if (!of_a && !of_b)
            cp_add_match(arena, matching, old.match[m]);
    }
}
