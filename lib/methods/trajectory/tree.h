/* The tree that joins the clusters of a trajectory. */
#ifndef CP_TRAJECTORY_TREE_H
#define CP_TRAJECTORY_TREE_H

#include "base/names.h"
#include "base/status.h"
#include "trajectory/continuum.h"

typedef struct {
    cp_dense centres;
    int32_t *parent; /* -1 for the root, and for a cluster off the tree */
    double *depth;   /* length of the path through the centres from the root */
    bool *has_child;
} cp_lineage_tree;

/* A few stray cells would bend the tree as much as any cluster. This dissolves the clusters of
 * under `least` cells, but for those in `spared`, and gives each of their cells to the nearest
 * centre left. One whose continuity with the nearest cluster left is under `least_continuity` is
 * an island, and its cells get no cluster. If fewer than two would be left, nothing changes. */
cp_labels cp_absorb_small(cp_arena *arena, const cp_dense *points, const cp_labels *clusters,
                          double least, double least_continuity, const cp_words *spared);

/* The minimum spanning tree in which the clusters flagged in `is_end` are leaves. Two clusters
 * with centres a and b and covariances A and B are as far apart as
 *     (a - b)' (A + B)^-1 (a - b),
 * less what chance in the centres adds, so those that stretch toward each other are near. Each
 * covariance is shrunk toward that of all clusters, which counts as one cell for each dimension.
 * Only the first 100 dimensions count. Clusters of a continuity under `least_continuity` are never
 * joined, so the tree may not reach them all. */
cp_status cp_span_clusters(cp_arena *arena, const cp_dense *points, const cp_labels *clusters,
                           int32_t root, const bool *is_end, double least_continuity,
                           cp_lineage_tree *out);

#endif
