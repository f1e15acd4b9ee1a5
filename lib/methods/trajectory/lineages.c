#include "trajectory/lineages.h"

#include "base/log.h"
#include "base/order.h"
#include "trajectory/tree.h"

#include <math.h>

static cp_lineage path_to(cp_arena *arena, const cp_lineage_tree *t, int32_t leaf,
                          const cp_labels *clusters)
{
    cp_lineage l = {0};
    bool *on_path = CP_NEW(arena, bool, clusters->levels);
    for (int32_t c = leaf; c >= 0; c = t->parent[c]) {
        on_path[c] = true;
        l.steps++;
        l.cells += clusters->size[c];
    }
    l.cluster = CP_RAW(arena, int32_t, l.steps);
    for (int32_t c = leaf, step = l.steps; c >= 0; c = t->parent[c])
        l.cluster[--step] = c;
    l.cell = CP_RAW(arena, int32_t, l.cells);
    for (int32_t i = 0, at = 0; i < clusters->count; i++)
        if (clusters->code[i] >= 0 && on_path[clusters->code[i]])
            l.cell[at++] = i;
    return l;
}

static void fit_curve(cp_arena *arena, const cp_dense *points, const cp_dense *centres,
                      const cp_curve_options *options, cp_lineage *l)
{
    cp_arena *scratch = cp_arena_new(arena);
    const cp_dense own = cp_dense_take(scratch, points, l->cell, l->cells);
    const cp_dense guide = cp_dense_take(scratch, centres, l->cluster, l->steps);
    l->time = cp_principal_curve(arena, &own, &guide, options);
    cp_arena_free(scratch);
}

/* Puts the lineages on one clock: the root cluster, which all share, has the same median time in
 * each, and the earliest cell of any has time 0. */
static void set_clocks(cp_arena *arena, const cp_trajectory *found, const cp_labels *clusters,
                       int32_t root)
{
    double *at_root = CP_RAW(arena, double, clusters->size[root]), latest = 0;
    double *median = CP_RAW(arena, double, found->count);
    for (int32_t n = 0; n < found->count; n++) {
        const cp_lineage *l = &found->lineage[n];
        for (int64_t i = 0, at = 0; i < l->cells; i++)
            if (clusters->code[l->cell[i]] == root)
                at_root[at++] = l->time[i];
        median[n] = cp_quantile(at_root, clusters->size[root], 0.5);
        latest = CP_MAX(latest, median[n]);
    }
    for (int32_t n = 0; n < found->count; n++) {
        cp_lineage *l = &found->lineage[n];
        for (int64_t i = 0; i < l->cells; i++) {
            l->time[i] += latest - median[n];
            l->length = CP_MAX(l->length, l->time[i]);
        }
    }
}

static double *mean_times(cp_arena *arena, const cp_trajectory *found, int64_t cells)
{
    double *time = CP_NEW(arena, double, cells);
    int32_t *count = CP_NEW(arena, int32_t, cells);
    for (const cp_lineage *l = found->lineage; l < found->lineage + found->count; l++)
        for (int64_t i = 0; i < l->cells; i++) {
            time[l->cell[i]] += l->time[i];
            count[l->cell[i]]++;
        }
    for (int64_t i = 0; i < cells; i++)
        time[i] = count[i] > 0 ? time[i] / count[i] : NAN;
    return time;
}

cp_status cp_trace_lineages(cp_arena *arena, const cp_dense *points, const cp_labels *clusters,
                            int32_t root, const bool *is_end, double least_continuity,
                            const cp_curve_options *options, cp_trajectory *out)
{
    const int32_t n = clusters->levels;
    cp_lineage_tree tree;
    CP_TRY(cp_span_clusters(arena, points, clusters, root, is_end, least_continuity, &tree));
    const int32_t *by_depth = cp_order(arena, tree.depth, n);
    *out = (cp_trajectory){.lineage = CP_RAW(arena, cp_lineage, n)};
    for (int32_t i = n - 1; i >= 0; i--) {
        if (tree.has_child[by_depth[i]] || tree.parent[by_depth[i]] < 0)
            continue;
        cp_lineage *l = &out->lineage[out->count++];
        *l = path_to(arena, &tree, by_depth[i], clusters);
        fit_curve(arena, points, &tree.centres, options, l);
        cp_progress("fitting curves", n - i, n);
    }
    set_clocks(arena, out, clusters, root);
    out->time = mean_times(arena, out, points->rows);
    return CP_OK;
}
