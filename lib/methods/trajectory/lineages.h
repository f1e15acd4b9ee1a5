/* Pseudotime along the branches of a tree of clusters, after Slingshot (Street et al., 2018). */
#ifndef CP_TRAJECTORY_LINEAGES_H
#define CP_TRAJECTORY_LINEAGES_H

#include "base/names.h"
#include "base/status.h"
#include "trajectory/curve.h"

typedef struct {
    int32_t steps;
    int32_t *cluster; /* from the root to a leaf */
    int64_t cells;
    int32_t *cell;
    double *time;  /* of each of those cells: its position along the curve */
    double length; /* the greatest time */
} cp_lineage;

typedef struct {
    int32_t count;
    cp_lineage *lineage; /* the longest path first */
    double *time;        /* of each cell: the mean over its lineages, or NaN if it is on none */
} cp_trajectory;

/* Each path from the root to a leaf of the clusters' tree (see tree.h) is a lineage, and a
 * principal curve is fitted to the cells of its clusters. The root is not an end. If no
 * continuum links it to another cluster, there is no lineage. */
cp_status cp_trace_lineages(cp_arena *arena, const cp_dense *points, const cp_labels *clusters,
                            int32_t root, const bool *is_end, double least_continuity,
                            const cp_curve_options *options, cp_trajectory *out);

#endif
