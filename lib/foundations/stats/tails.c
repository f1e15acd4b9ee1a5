#include "stats/tails.h"

#include "base/order.h"
#include "stats/special.h"

#include <math.h>

double cp_chi_squared_tail(double x, double degrees)
{
    return cp_upper_gamma(degrees / 2, x / 2);
}

double cp_normal_two_tails(double z)
{
    return erfc(fabs(z) * M_SQRT1_2);
}

double cp_t_two_tails(double t, double degrees)
{
    if (degrees > 1e8) /* rounding in ln Gamma would outweigh the difference */
        return cp_normal_two_tails(t);
    return cp_incomplete_beta(degrees / 2, 0.5, degrees / (degrees + t * t));
}

/* Newton's method on the log of the tail, which is concave, from a start that is too far out. */
double cp_normal_score(double p)
{
    const double goal = log(p < 1e-300 ? 1e-300 : p);
    double z = sqrt(-2 * goal), step = 1;
    for (int round = 0; round < 50 && fabs(step) > 1e-10; round++) {
        const double tail = cp_normal_two_tails(z);
        step = (log(tail) - goal) * tail / (sqrt(M_2_PI) * exp(-z * z / 2));
        z += step;
    }
    return fabs(z);
}

static double log_choose(double n, double k)
{
    return cp_log_gamma(n + 1) - cp_log_gamma(k + 1) - cp_log_gamma(n - k + 1);
}

double cp_hypergeometric_tail(double hits, double drawn, double marked, double all)
{
    const double rest = all - marked;
    if (hits <= fmax(drawn - rest, 0))
        return 1;
    double sum = 0;
    for (int64_t k = (int64_t)hits; k <= (int64_t)fmin(drawn, marked); k++)
        sum += exp(log_choose(marked, (double)k) + log_choose(rest, drawn - (double)k) -
                   log_choose(all, drawn));
    return fmin(sum, 1);
}

double *cp_benjamini_hochberg(cp_arena *arena, const double *p, int64_t count)
{
    double *adjusted = CP_COPY(arena, double, p, count);
    int32_t *order = cp_order(arena, p, count);
    int64_t tests = count;
    while (tests > 0 && isnan(p[order[tests - 1]]))
        tests--;
    double least = 1;
    for (int64_t rank = tests; rank > 0; rank--) {
        least = fmin(least, p[order[rank - 1]] * (double)tests / (double)rank);
        adjusted[order[rank - 1]] = least;
    }
    cp_release(order);
    return adjusted;
}
