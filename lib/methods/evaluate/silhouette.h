/* Silhouette widths. With a a point's mean distance to the others of its group, and b its least
 * mean distance to another group, the width is (b - a) / max(a, b). It is 0 for a point alone in
 * its group, and where a = b = 0. */
#ifndef CP_EVALUATE_SILHOUETTE_H
#define CP_EVALUATE_SILHOUETTE_H

#include "base/names.h"
#include "base/random.h"
#include "linalg/matrix.h"

enum { CP_SILHOUETTES_SCORED = 1000, CP_SILHOUETTES_AGAINST = 2000 };

typedef struct {
    double mean, mean_magnitude; /* over all points: of the width, and of its absolute value */
    double *group_mean;
} cp_silhouettes;

/* Needs two groups or more, none empty, and a group for every point. With `sampler`, it scores
 * at most CP_SILHOUETTES_SCORED points of each group, or its even share of `in_all`,
 * against CP_SILHOUETTES_AGAINST of each, and weights the groups by their true sizes. With NULL it
 * is exact. */
cp_silhouettes cp_silhouette(cp_arena *arena, const cp_dense *points, const cp_labels *groups,
                             const cp_random *sampler, int64_t in_all);

#endif
