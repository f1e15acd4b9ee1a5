/* Pseudotime along the branches of a tree of clusters, after Slingshot (Street et al., 2018). */
#ifndef CP_TRAJECTORY_LINEAGES_H
#define CP_TRAJECTORY_LINEAGES_H

#include "base/names.h"
#include "linalg/matrix.h"

typedef struct {
    double smoothness; /* the curves' bandwidth, as a share of the longest path in the tree */
    int rounds;
    double tolerance;
} cp_trajectory_options;

#define CP_TRAJECTORY_DEFAULTS                                                                     \
    ((cp_trajectory_options){.smoothness = 0.1, .rounds = 10, .tolerance = 1e-3})

typedef struct {
    int32_t steps;
    int32_t *cluster; /* from the root to a leaf */
    int64_t cells;
    int32_t *cell;
    double *time; /* of each of those cells: its position along the curve */
    double length;
} cp_lineage;

typedef struct {
    int32_t count;
    cp_lineage *lineage; /* the longest path first */
    double *time;        /* of each cell: the mean over its lineages, or NaN if it has no cluster */
} cp_trajectory;

/* Joins the clusters' centres by a minimum spanning tree, in which those flagged in `is_end` are
 * leaves. Each path from the root to a leaf is a lineage, and a principal curve is fitted to the
 * cells of its clusters. There must be at least two clusters, and the root is not an end. */
cp_trajectory cp_trace_lineages(cp_arena *arena, const cp_dense *points, const cp_labels *clusters,
                                int32_t root, const bool *is_end,
                                const cp_trajectory_options *options);

#endif
