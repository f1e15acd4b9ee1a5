#include "trajectory/tree.h"

#include "linalg/blas.h"
#include "linalg/kmeans.h"

#include <math.h>

enum { MOST_DIMS = 100 };

cp_labels cp_absorb_small(cp_arena *arena, const cp_dense *points, const cp_labels *clusters,
                          double least, double least_continuity, const cp_words *spared)
{
    cp_labels kept = {.count = clusters->count,
                      .code = CP_RAW(arena, int32_t, clusters->count),
                      .name = CP_RAW(arena, const char *, clusters->levels),
                      .size = CP_NEW(arena, int64_t, clusters->levels)};
    int32_t *number = CP_RAW(arena, int32_t, clusters->levels);
    int32_t *original = CP_RAW(arena, int32_t, clusters->levels);
    for (int32_t c = 0; c < clusters->levels; c++) {
        number[c] = -1;
        if ((double)clusters->size[c] >= least || cp_words_find(spared, clusters->name[c]) >= 0) {
            original[kept.levels] = c;
            number[c] = kept.levels++;
            kept.name[number[c]] = clusters->name[c];
        }
    }
    if (kept.levels < 2 || kept.levels == clusters->levels)
        return *clusters;
    const cp_clustered_points all = cp_cluster_points(arena, points, clusters);
    const cp_dense centres = cp_dense_take(arena, &all.centres, original, kept.levels);
    int32_t *nearest = CP_RAW(arena, int32_t, kept.count);
    int32_t *host = CP_RAW(arena, int32_t, clusters->levels);
    bool *joins = CP_NEW(arena, bool, clusters->levels);
    cp_nearest_centre(points, &centres, nearest);
    cp_nearest_centre(&all.centres, &centres, host);
    for (int32_t c = 0; c < clusters->levels; c++)
        joins[c] = number[c] < 0 && cp_continuity(&all, c, original[host[c]]) >= least_continuity;
    for (int64_t i = 0; i < kept.count; i++) {
        const int32_t c = clusters->code[i];
        kept.code[i] = c < 0 ? -1 : joins[c] ? nearest[i] : number[c];
        if (kept.code[i] >= 0)
            kept.size[kept.code[i]]++;
    }
    return kept;
}

/* A row for each cluster, which holds its dims by dims matrix. */
static cp_dense covariances(cp_arena *arena, const cp_clustered_points *cells,
                            const cp_labels *clusters, int64_t dims)
{
    const cp_dense *points = cells->points, *centres = &cells->centres;
    const cp_members members = cells->members;
    const cp_dense all = cp_dense_new(arena, clusters->levels, dims * dims);
    double *pooled = CP_NEW(arena, double, dims *dims);
    for (int32_t c = 0; c < clusters->levels; c++) {
        const cp_dense offsets = cp_dense_new(arena, clusters->size[c], dims);
        for (int64_t i = 0; i < offsets.rows; i++)
            for (int64_t d = 0; d < dims; d++)
                cp_row(&offsets, i)[d] =
                    cp_row(points, members.item[members.start[c] + i])[d] - cp_row(centres, c)[d];
        cp_dense scatter = {dims, dims, cp_row(&all, c)};
        cp_gemm(CP_ATB, 1, &offsets, &offsets, 0, &scatter);
        for (int64_t e = 0; e < all.cols; e++)
            pooled[e] += scatter.value[e] / (double)points->rows;
        cp_release(offsets.value);
    }
    for (int32_t c = 0; c < clusters->levels; c++)
        for (int64_t e = 0; e < all.cols; e++)
            cp_row(&all, c)[e] = (float)((cp_row(&all, c)[e] + (double)dims * pooled[e]) /
                                         (double)(clusters->size[c] + dims));
    return all;
}

static cp_status separation(const cp_dense *centres, const cp_dense *covariance, int64_t dims,
                            int32_t a, int32_t b, double *sum, double *out)
{
    double gap[MOST_DIMS], solved[MOST_DIMS], trace = 0;
    for (int64_t e = 0; e < dims * dims; e++)
        sum[e] = (double)cp_row(covariance, a)[e] + cp_row(covariance, b)[e];
    for (int64_t d = 0; d < dims; d++) {
        solved[d] = gap[d] = (double)cp_row(centres, a)[d] - cp_row(centres, b)[d];
        trace += sum[d * dims + d];
    }
    for (int64_t d = 0; d < dims; d++) /* a direction may have no variance at all */
        sum[d * dims + d] += trace > 0 ? 1e-5 * trace : 1;
    CP_TRY(cp_solve(sum, solved, dims, 1));
    *out = 0;
    for (int64_t d = 0; d < dims; d++)
        *out += gap[d] * solved[d];
    return CP_OK;
}

static void attach(const cp_lineage_tree *tree, int32_t cluster)
{
    const int32_t parent = tree->parent[cluster];
    const float squared = cp_squared_distance(cp_row(&tree->centres, cluster),
                                              cp_row(&tree->centres, parent), tree->centres.cols);
    tree->depth[cluster] = tree->depth[parent] + sqrtf(squared);
    tree->has_child[parent] = true;
}

/* Prim's method. The ends join last, and nothing joins through them. */
cp_status cp_span_clusters(cp_arena *arena, const cp_dense *points, const cp_labels *clusters,
                           int32_t root, const bool *is_end, double least_continuity,
                           cp_lineage_tree *out)
{
    const int32_t n = clusters->levels;
    const int64_t dims = CP_MIN(points->cols, MOST_DIMS);
    const cp_clustered_points cells = cp_cluster_points(arena, points, clusters);
    *out = (cp_lineage_tree){cells.centres, CP_RAW(arena, int32_t, n), CP_NEW(arena, double, n),
                             CP_NEW(arena, bool, n)};
    cp_arena *scratch = cp_arena_new(arena);
    const cp_dense covariance = covariances(scratch, &cells, clusters, dims);
    double *least = CP_NEW(scratch, double, n), *room = CP_RAW(scratch, double, dims *dims);
    bool *joined = CP_NEW(scratch, bool, n);
    for (int32_t c = 0; c < n; c++)
        out->parent[c] = -1;
    for (int32_t newest = root; newest >= 0;) {
        joined[newest] = true;
        int32_t next = -1;
        for (int32_t c = 0; c < n; c++) {
            if (joined[c])
                continue;
            double apart = INFINITY;
            if (!is_end[newest])
                CP_TRY(separation(&out->centres, &covariance, dims, newest, c, room, &apart));
            apart -= (double)dims / 2 *
                     (1 / (double)clusters->size[c] + 1 / (double)clusters->size[newest]);
            if (!is_end[newest] && (out->parent[c] < 0 || apart < least[c]) &&
                cp_continuity(&cells, newest, c) >= least_continuity) {
                out->parent[c] = newest;
                least[c] = apart;
            }
            if (out->parent[c] < 0)
                continue;
            if (next < 0 || (is_end[c] == is_end[next] ? least[c] < least[next] : is_end[next]))
                next = c;
        }
        if (next >= 0)
            attach(out, next);
        newest = next;
    }
    cp_arena_free(scratch);
    return CP_OK;
}
