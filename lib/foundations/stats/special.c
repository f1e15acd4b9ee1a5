#include "stats/special.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>

enum { MOST_TERMS = 100000, ASYMPTOTIC_FROM = 12 };

double cp_log_gamma(double x)
{
    int sign; /* plain lgamma would write it to a global */
    return lgamma_r(x, &sign);
}

double cp_digamma(double x)
{
    double shift = 0;
    while (x < ASYMPTOTIC_FROM)
        shift += 1 / x++;
    const double q = 1 / (x * x);
    const double tail = q * (1. / 12 - q * (1. / 120 - q * (1. / 252 - q * (1. / 240 - q / 132))));
    return log(x) - 0.5 / x - tail - shift;
}

double cp_trigamma(double x)
{
    double shift = 0;
    while (x < ASYMPTOTIC_FROM) {
        shift += 1 / (x * x);
        x++;
    }
    const double q = 1 / (x * x);
    const double tail = q * (1. / 6 - q * (1. / 30 - q * (1. / 42 - q * (1. / 30 - q * 5 / 66))));
    return (1 + 0.5 / x + tail) / x + shift;
}

/* The continued fraction b0 + a1 / (b1 + a2 / (b2 + ...)), by Lentz's method. */
typedef struct {
    double value, c, d;
} fraction;

static double off_zero(double x)
{
    return fabs(x) < 1e-300 ? 1e-300 : x;
}

static fraction begin_fraction(double b0)
{
    return (fraction){off_zero(b0), off_zero(b0), 0};
}

/* Takes the next term; true once that has changed nothing. */
static bool extend(fraction *f, double a, double b)
{
    f->d = 1 / off_zero(b + a * f->d);
    f->c = off_zero(b + a / f->c);
    f->value *= f->c * f->d;
    return fabs(f->c * f->d - 1) <= 2 * DBL_EPSILON;
}

double cp_upper_gamma(double a, double x)
{
    if (x <= 0 || isinf(x))
        return x <= 0;
    const double front = exp(a * log(x) - x - cp_log_gamma(a));
    if (x < a + 1) {
        double term = 1 / a, sum = term;
        for (int n = 1; n < MOST_TERMS && term > sum * DBL_EPSILON; n++) {
            term *= x / (a + n);
            sum += term;
        }
        return 1 - front * sum;
    }
    fraction f = begin_fraction(x + 1 - a);
    for (int n = 1; n < MOST_TERMS; n++)
        if (extend(&f, n * (a - n), x + 2 * n + 1 - a))
            break;
    return front / f.value;
}

/* Converges quickly for x < (a + 1) / (a + b + 2). */
static double lower_beta(double a, double b, double x)
{
    fraction f = begin_fraction(1);
    for (int m = 0; m < MOST_TERMS; m++) {
        const double s = a + 2 * m;
        extend(&f, -(a + m) * (a + b + m) * x / (s * (s + 1)), 1);
        if (extend(&f, (m + 1) * (b - m - 1) * x / ((s + 1) * (s + 2)), 1))
            break;
    }
    const double log_beta = cp_log_gamma(a) + cp_log_gamma(b) - cp_log_gamma(a + b);
    return exp(a * log(x) + b * log1p(-x) - log_beta) / (a * f.value);
}

double cp_incomplete_beta(double a, double b, double x)
{
    if (x <= 0 || x >= 1)
        return x >= 1;
    return x < (a + 1) / (a + b + 2) ? lower_beta(a, b, x) : 1 - lower_beta(b, a, 1 - x);
}
