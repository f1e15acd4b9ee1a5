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
