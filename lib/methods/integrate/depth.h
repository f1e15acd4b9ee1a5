/* The variation that sequencing depth causes even after normalisation. */
#ifndef CP_INTEGRATE_DEPTH_H
#define CP_INTEGRATE_DEPTH_H

#include "linalg/matrix.h"

/* The scatter of `points` that one slope on the log of `size` explains within the clusters. The
 * slope is the same for all of them, so that it says little of any one type. Cells with a negative
 * cluster are left out. */
cp_dense cp_depth_scatter(cp_arena *arena, const cp_dense *points, const float *size,
                          const int32_t *cluster, int32_t clusters);

#endif
