#include "trajectory/lineages.h"

#include "base/log.h"
#include "base/order.h"
#include "trajectory/curve.h"

#include <math.h>

typedef struct {
    int32_t *parent; /* -1 for the root */
    double *depth;   /* length of the path from the root */
    bool *has_child;
} tree;

/* Prim's method. An end joins the tree like any other, but nothing joins through it. */
static tree span_centres(cp_arena *arena, const cp_dense *centres, int32_t root, const bool *is_end)
{
    const int32_t n = (int32_t)centres->rows;
    const tree t = {CP_RAW(arena, int32_t, n), CP_NEW(arena, double, n), CP_NEW(arena, bool, n)};
    double *gap = CP_NEW(arena, double, n);
    bool *joined = CP_NEW(arena, bool, n);
    for (int32_t c = 0; c < n; c++)
        t.parent[c] = -1;
    for (int32_t newest = root; newest >= 0;) {
        joined[newest] = true;
        if (newest != root) {
            t.depth[newest] = t.depth[t.parent[newest]] + gap[newest];
            t.has_child[t.parent[newest]] = true;
        }
        int32_t next = -1;
        for (int32_t c = 0; c < n; c++) {
            if (joined[c])
                continue;
            const double distance = sqrtf(
                cp_squared_distance(cp_row(centres, newest), cp_row(centres, c), centres->cols));
            if (!is_end[newest] && (t.parent[c] < 0 || distance < gap[c])) {
                t.parent[c] = newest;
                gap[c] = distance;
            }
            if (next < 0 || (is_end[c] == is_end[next] ? gap[c] < gap[next] : is_end[next]))
                next = c;
        }
        newest = next;
    }
    return t;
}

static cp_lineage path_to(cp_arena *arena, const tree *t, int32_t leaf, const cp_labels *clusters)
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
    for (int64_t i = 0; i < l->cells; i++)
        l->length = CP_MAX(l->length, l->time[i]);
    cp_arena_free(scratch);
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

cp_trajectory cp_trace_lineages(cp_arena *arena, const cp_dense *points, const cp_labels *clusters,
                                int32_t root, const bool *is_end,
                                const cp_trajectory_options *options)
{
    const int32_t n = clusters->levels;
    const cp_dense centres = cp_group_means(arena, points, clusters->code, n);
    const tree t = span_centres(arena, &centres, root, is_end);
    const int32_t *by_depth = cp_order(arena, t.depth, n);
    /* One bandwidth for all, so that curves agree where they share cells. */
    const cp_curve_options curve = {options->smoothness * t.depth[by_depth[n - 1]], options->rounds,
                                    options->tolerance};
    cp_trajectory found = {.lineage = CP_RAW(arena, cp_lineage, n)};
    for (int32_t i = n - 1; i >= 0; i--) {
        if (t.has_child[by_depth[i]])
            continue;
        cp_lineage *l = &found.lineage[found.count++];
        *l = path_to(arena, &t, by_depth[i], clusters);
        fit_curve(arena, points, &centres, &curve, l);
        cp_progress("fitting curves", n - i, n);
    }
    found.time = mean_times(arena, &found, points->rows);
    return found;
}
