/* P-values: the tails of test statistics, and their adjustment for many tests. */
#ifndef CP_STATS_TAILS_H
#define CP_STATS_TAILS_H

#include "base/arena.h"

/* P(X > x). Degrees of freedom are positive, and need not be whole. */
double cp_chi_squared_tail(double x, double degrees);
/* P(|Z| > |z|). */
double cp_normal_two_tails(double z);
/* P(|T| > |t|). `degrees` may be infinite. */
double cp_t_two_tails(double t, double degrees);

/* Benjamini and Hochberg's adjusted p-values. A NaN stays NaN and does not count as a test. */
double *cp_benjamini_hochberg(cp_arena *arena, const double *p, int64_t count);

#endif
