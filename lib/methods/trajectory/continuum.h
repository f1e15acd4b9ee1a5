/* Whether cells lie all along the way between two clusters, or a gap parts them. */
#ifndef CP_TRAJECTORY_CONTINUUM_H
#define CP_TRAJECTORY_CONTINUUM_H

#include "base/names.h"
#include "linalg/matrix.h"

/* Successive stages of the pancreas and marrow have 0.25 or more, and unrelated types of blood,
 * islets and simulations 0.18 or less. */
#define CP_LEAST_CONTINUITY 0.2

typedef struct {
    const cp_dense *points;
    cp_members members;
    cp_dense centres;
} cp_clustered_points;

cp_clustered_points cp_cluster_points(cp_arena *arena, const cp_dense *points,
                                      const cp_labels *clusters);

/* The cells of both clusters are projected on the line between their centres, and counted in a
 * window 0.3 of that line wide. The result is the count at the deepest valley, over that at the
 * lower of the peaks on its two sides: 1 with no valley, and 0 for an empty stretch. */
double cp_continuity(const cp_clustered_points *all, int32_t a, int32_t b);

#endif
