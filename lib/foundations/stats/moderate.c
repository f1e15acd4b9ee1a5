#include "stats/moderate.h"

#include "base/order.h"
#include "linalg/blas.h"
#include "stats/special.h"

#include <math.h>

enum { CUBIC = 4, LEAST_FOR_TREND = 100 };

/* However alike the variances look, a feature's own always keeps some weight. */
#define MOST_PRIOR_DEGREES 50

/* The mean of ln(chi-squared / degrees). */
static double log_bias(double degrees)
{
    return cp_digamma(degrees / 2) - log(degrees / 2);
}

/* The degrees of freedom, up to `most`, at which ln(chi-squared) has the given variance. */
static double degrees_for(double variance, double most)
{
    double low = 0, high = most;
    for (int step = 0; step < 50; step++) {
        const double middle = (low + high) / 2;
        if (cp_trigamma(middle / 2) > variance)
            low = middle;
        else
            high = middle;
    }
    return high;
}

/* The least-squares polynomial in the rank of `covariate`, at every item. NaN in y is skipped. */
static cp_status fit_trend(cp_arena *arena, const double *y, const double *covariate, int64_t count,
                           int terms, double *fit)
{
    const int32_t *order = cp_order(arena, covariate, count);
    for (int64_t i = 0; i < count; i++)
        fit[order[i]] = (2 * (double)i + 1) / (double)count - 1;
    double normal[CUBIC * CUBIC] = {0}, weight[CUBIC] = {0};
    for (int64_t i = 0; i < count; i++) {
        const double x = fit[i], power[CUBIC] = {1, x, x * x, x * x * x};
        for (int a = 0; a < terms && !isnan(y[i]); a++) {
            weight[a] += power[a] * y[i];
            for (int b = 0; b < terms; b++)
                normal[a * terms + b] += power[a] * power[b];
        }
    }
    CP_TRY(cp_solve(normal, weight, terms, 1));
    for (int64_t i = 0; i < count; i++)
        fit[i] = weight[0] + fit[i] * (weight[1] + fit[i] * (weight[2] + fit[i] * weight[3]));
    return CP_OK;
}

cp_status cp_moderate(cp_arena *arena, double *variance, double *degrees, const double *covariate,
                      int64_t count)
{
    double *y = CP_RAW(arena, double, count), *fit = CP_RAW(arena, double, count);
    double known = 0, pooled = 0, sampling = 0, scatter = 0;
    for (int64_t i = 0; i < count; i++) {
        y[i] = NAN;
        if (degrees[i] <= 0)
            continue;
        y[i] = log(fmax(variance[i], 1e-5)) - log_bias(degrees[i]);
        sampling += cp_trigamma(degrees[i] / 2);
        pooled += degrees[i];
        known++;
    }
    if (known == 0)
        return CP_OK;
    const int terms = known >= LEAST_FOR_TREND ? CUBIC : 1;
    CP_TRY(fit_trend(arena, y, covariate, count, terms, fit));
    for (int64_t i = 0; i < count; i++)
        scatter += isnan(y[i]) ? 0 : (y[i] - fit[i]) * (y[i] - fit[i]);

    const double excess = scatter / fmax(known - terms, 1) - sampling / known;
    /* A few estimates can look alike by chance, so they cannot make a firm prior. */
    const double prior = degrees_for(excess, fmin(known / 2, MOST_PRIOR_DEGREES));
    for (int64_t i = 0; i < count; i++) {
        const double scale = exp(fit[i] + log_bias(prior));
        variance[i] = (prior * scale + degrees[i] * variance[i]) / (prior + degrees[i]);
        degrees[i] = fmin(prior + degrees[i], pooled);
    }
    return CP_OK;
}
