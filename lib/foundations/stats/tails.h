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
/* The z >= 0 with P(|Z| > z) = p. It is at most 37, as if p were 1e-300. */
double cp_normal_score(double p);
/* The chance of `hits` or more marked items among `drawn`, when `marked` of `all` are. */
double cp_hypergeometric_tail(double hits, double drawn, double marked, double all);

/* Benjamini and Hochberg's adjusted p-values. A NaN stays NaN and does not count as a test. */
double *cp_benjamini_hochberg(cp_arena *arena, const double *p, int64_t count);

#endif
