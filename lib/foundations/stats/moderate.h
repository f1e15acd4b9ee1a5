/* Empirical Bayes moderation of many variances (Smyth 2004). */
#ifndef CP_STATS_MODERATE_H
#define CP_STATS_MODERATE_H

#include "base/arena.h"
#include "base/status.h"

/* Takes the true variances to follow a scaled inverse chi-squared law, and fits that to the mean
 * and variance of the estimates' logarithms. Given 100 estimates or more, its scale follows a
 * cubic in the rank of `covariate`. Replaces each variance by its posterior, and adds the prior's
 * degrees of freedom to each of `degrees`. Estimates with no degrees of freedom get the prior;
 * if all are such, nothing changes. */
cp_status cp_moderate(cp_arena *arena, double *variance, double *degrees, const double *covariate,
                      int64_t count);

#endif
