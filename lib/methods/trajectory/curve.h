/* Principal curves (Hastie and Stuetzle, 1989), as chains of short straight segments. */
#ifndef CP_TRAJECTORY_CURVE_H
#define CP_TRAJECTORY_CURVE_H

#include "linalg/matrix.h"

typedef struct {
    double bandwidth; /* of the smoother, as a share of the curve's length */
    int rounds;
    double tolerance; /* stop when the mean squared distance changes by less than this share */
} cp_curve_options;

#define CP_CURVE_DEFAULTS ((cp_curve_options){.bandwidth = 0.15, .rounds = 10, .tolerance = 1e-3})

/* Starts from the path through the rows of `guide`, at least two, and repeats: project the
 * points onto the curve, then smooth each coordinate against the position along it, by local
 * lines with Gaussian weights. Returns each point's position, as a length from the first one's.
 * The outermost 2% at each end do not steer the curve, which would otherwise wander from one
 * outlier to the next. It runs on straight beyond its ends, so that no points pile up there. */
double *cp_principal_curve(cp_arena *arena, const cp_dense *points, const cp_dense *guide,
                           const cp_curve_options *options);

#endif
