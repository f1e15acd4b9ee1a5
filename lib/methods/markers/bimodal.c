#include "markers/bimodal.h"

#include "stats/tails.h"

#include <math.h>

/* The bounds keep it finite when every cell or none expresses, and when all values tie. */
static double log_likelihood(const cp_sums *s)
{
    const double share = fmin(fmax(cp_share_expressed(s), 1e-5), 1 - 1e-5), n = s->expressed;
    const double scatter = fmax(s->squares - s->sum * s->sum / fmax(n, 1), 0);
    const double variance = n < 2 ? 1 : fmax(scatter / (n - 1), 1e-6);
    const double normal = -n / 2 * log(2 * M_PI * variance) - scatter / (2 * variance);
    return (s->cells - n) * log1p(-share) + n * log(share) + normal;
}

double cp_bimodal_statistic(const cp_sums *a, const cp_sums *b)
{
    const cp_sums both = cp_sums_plus(a, b);
    return fmax(2 * (log_likelihood(a) + log_likelihood(b) - log_likelihood(&both)), 0);
}

double cp_bimodal_p(double statistic)
{
    return cp_chi_squared_tail(statistic, 3);
}
