/* Where groups of cells lie, and how their cells move with depth. For joins.c. */
#ifndef CP_GRAPH_CENTROIDS_H
#define CP_GRAPH_CENTROIDS_H

#include "base/names.h"
#include "linalg/matrix.h"

/* Sums over a group's cells, of their points x and their log depths t. */
typedef struct {
    int64_t dimensions;
    double cells, t, tt, xx;
    double *x, *xt;
} cp_centroid;

/* One for each group. Points or depths that are NULL count as all alike. */
cp_centroid *cp_centroids(cp_arena *arena, const cp_dense *points, const float *depth,
                          const cp_labels *groups);
void cp_centroid_add(cp_centroid *to, const cp_centroid *other);

typedef struct {
    double distance; /* between the two means */
    double spread;   /* the variance of one group's points plus that of the other's */
    /* The share of its square that goes when one mean is moved to the depth of the other, along
     * the regression of x on t within the groups. */
    double by_depth;
} cp_centroid_gap;

cp_centroid_gap cp_gap_between(const cp_centroid *a, const cp_centroid *b);

#endif
