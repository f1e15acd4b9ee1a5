/* A smooth trend through scattered points. */
#ifndef CP_EXPRESSION_LOESS_H
#define CP_EXPRESSION_LOESS_H

#include "base/arena.h"

/* The trend at each x. Local quadratics with tricube weights are fitted on a grid, each to the
 * nearest `span` of the points, and interpolated. No window is narrower than `least_window`,
 * which keeps tied x from making a fit singular. count > 0. */
double *cp_loess(cp_arena *arena, const double *x, const double *y, int64_t count, double span,
                 double least_window);

#endif
