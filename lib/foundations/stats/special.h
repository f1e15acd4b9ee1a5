/* Special functions that libm lacks. Any thread may call them. */
#ifndef CP_STATS_SPECIAL_H
#define CP_STATS_SPECIAL_H

/* ln Gamma(x) and its first two derivatives, for x > 0. */
double cp_log_gamma(double x);
double cp_digamma(double x);
double cp_trigamma(double x);

/* The regularised upper incomplete gamma function Q(a, x), for a > 0. */
double cp_upper_gamma(double a, double x);
/* The regularised incomplete beta function I_x(a, b), for a, b > 0. */
double cp_incomplete_beta(double a, double b, double x);

#endif
