/* The rising factorial R(a, x) = Gamma(a + x) / Gamma(a) = a (a + 1) ... (a + x - 1), for a > 0 and
 * a whole x >= 0, in forms that vectorise. All of the mixture's time is spent here.
 *
 * The first four factors, the head, are multiplied out, and for most RNA counts they are all
 * there is. The rest, the tail, come from Stirling's series, which from 4 up is good to 1e-8. */
#ifndef CP_MIXTURE_RISING_H
#define CP_MIXTURE_RISING_H

#include "base/compiler.h"

#include <stdint.h>
#include <string.h>

enum { CP_HEAD = 4 };

/* As cp_logf, in double precision: a tail is a small difference between large logarithms. */
CP_INLINE double cp_log(double x)
{
    const uint64_t one = 0x3ff0000000000000, root_half = 0x3fe6a09e667f3bcd;
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    const uint64_t biased = (bits + (one - root_half)) >> 52;
    const uint64_t as_double = biased | 0x4330000000000000; /* 2^52 + biased */
    bits += one - (biased << 52);
    double m, exponent;
    memcpy(&m, &bits, sizeof m);
    memcpy(&exponent, &as_double, sizeof exponent);
    const double s = (m - 1) / (m + 1), q = s * s;
    const double q2 = q * q, high = (2. / 11 + q * (2. / 13)) + q2 * (2. / 15);
    const double rest = (2. / 3 + q * (2. / 5)) + q2 * (2. / 7 + q * (2. / 9)) + q2 * q2 * high;
    return (exponent - (0x1p52 + 1023)) * 0.6931471805599453 + (2 * s + s * q * rest);
}

CP_INLINE double cp_reaches(double x, double least)
{
    return x >= least ? 1 : 0;
}

CP_INLINE double cp_rising_head(double a, double x)
{
    return (x > 0 ? a : 1) * (x > 1 ? a + 1 : 1) * ((x > 2 ? a + 2 : 1) * (x > 3 ? a + 3 : 1));
}

/* ln Gamma(z) - (z - 1/2) ln z + z - ln(2 pi) / 2, from 1 / z. */
CP_INLINE double cp_stirling_rest(double inverse)
{
    const double q = inverse * inverse;
    return inverse * (1. / 12 - q * (1. / 360 - q * (1. / 1260 - q * (1. / 1680))));
}

/* ln z - digamma(z), from 1 / z. */
CP_INLINE double cp_digamma_rest(double inverse)
{
    const double q = inverse * inverse;
    return inverse / 2 + q * (1. / 12 - q * (1. / 120 - q * (1. / 252 - q * (1. / 240))));
}

/* ln Gamma(a + x) - ln Gamma(a + CP_HEAD), for x >= CP_HEAD. */
CP_INLINE double cp_log_rising_tail(double a, double x)
{
    const double low = a + CP_HEAD, high = a + x, both = 1 / (low * high);
    return (high - 0.5) * cp_log(high) - (low - 0.5) * cp_log(low) - (x - CP_HEAD) +
           (cp_stirling_rest(low * both) - cp_stirling_rest(high * both));
}

CP_INLINE double cp_log_rising(double a, double x)
{
    return cp_log(cp_rising_head(a, x)) + cp_log_rising_tail(a, CP_MAX(x, CP_HEAD));
}

/* The first two derivatives of ln R(a, x) by ln a. The slope is a [digamma(a + x) - digamma(a)].
 * The bend only sets the length of steps, and is good to 1%. */
typedef struct {
    double slope, bend;
} cp_rising_slopes;

/* Each factor a + t adds p = a / (a + t) to the slope, and p (1 - p) to the bend. */
CP_INLINE cp_rising_slopes cp_head_slopes(double a, double x)
{
    const double pair = (a + 1) * (a + 2), share = a / (pair * (a + 3));
    const double p1 = share * (a + 2) * (a + 3) * cp_reaches(x, 2);
    const double p2 = share * (a + 1) * (a + 3) * cp_reaches(x, 3);
    const double p3 = share * pair * cp_reaches(x, 4);
    return (cp_rising_slopes){cp_reaches(x, 1) + p1 + p2 + p3,
                              p1 * (1 - p1) + p2 * (1 - p2) + p3 * (1 - p3)};
}

/* For x >= CP_HEAD. */
CP_INLINE cp_rising_slopes cp_tail_slopes(double a, double x)
{
    const double low = a + CP_HEAD, high = a + x, both = 1 / (low * high);
    const double by_low = high * both, by_high = low * both;
    const double slope =
        a * (cp_log(high * by_low) + (cp_digamma_rest(by_low) - cp_digamma_rest(by_high)));
    const double squares = by_low * (1 + by_low * (0.5 + by_low * (1. / 6))) -
                           by_high * (1 + by_high * (0.5 + by_high * (1. / 6)));
    return (cp_rising_slopes){slope, slope - a * a * squares};
}

CP_INLINE cp_rising_slopes cp_log_rising_slopes(double a, double x)
{
    const cp_rising_slopes head = cp_head_slopes(a, x);
    const cp_rising_slopes tail = cp_tail_slopes(a, CP_MAX(x, CP_HEAD));
    return (cp_rising_slopes){head.slope + tail.slope, head.bend + tail.bend};
}

#endif
