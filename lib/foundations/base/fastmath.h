/* Logarithm and exponential in forms that vectorise. Unlike a vector maths library they give a
 * value the same bits wherever it stands in an array, so equal inputs stay tied. */
#ifndef CP_BASE_FASTMATH_H
#define CP_BASE_FASTMATH_H

#include "base/compiler.h"

#include <stdint.h>
#include <string.h>

/* For normal x > 0; relative error under 3e-7. With x = m 2^e and m near 1,
 *     ln x = e ln 2 + 2 atanh((m - 1) / (m + 1)). */
CP_INLINE float cp_logf(float x)
{
    const int32_t root_half = 0x3f3504f3;
    int32_t bits;
    memcpy(&bits, &x, sizeof bits);
    const int32_t exponent = (bits - root_half) >> 23;
    bits -= exponent * (1 << 23);
    float m;
    memcpy(&m, &bits, sizeof m);
    const float s = (m - 1) / (m + 1), q = s * s;
    const float tail = q * (2.f / 3 + q * (2.f / 5 + q * (2.f / 7 + q * (2.f / 9))));
    return (float)exponent * 0.69314718f + (2 * s + s * tail);
}

/* For x <= 88; relative error under 3e-7. Arguments below -87 count as -87. */
CP_INLINE float cp_expf(float x)
{
    const float rounder = 12582912; /* 1.5 * 2^23: adding it drops the fraction */
    x = x < -87 ? -87 : x;
    const float n = (x * 1.44269504f + rounder) - rounder;
    const float r = (x - n * 0.693359375f) + n * 2.12194440e-4f;
    const float tail = 1.f / 6 + r * (1.f / 24 + r * (1.f / 120 + r * (1.f / 720)));
    const int32_t bits = ((int32_t)n + 127) * (1 << 23);
    float power;
    memcpy(&power, &bits, sizeof power);
    return power * (1 + r * (1 + r * (0.5f + r * tail)));
}

/* x^b for normal x > 0 and a result over 2^-126, up to 2^57; relative error under 0.001 (b + 0.2).
 * A float's bits, read as a number, are its logarithm joined up by straight lines, and a cubic in
 * the fraction bends those. */
CP_INLINE float cp_rough_powf(float x, float b)
{
    const int32_t one = 0x3f800000, fraction = 0x7fffff;
    const float unit = 0x1p23f;
    int32_t bits;
    memcpy(&bits, &x, sizeof bits);
    float f = (float)(bits & fraction);
    const float bend = f * (unit - f) * (0.4228f / unit - 0.1592f / (unit * unit) * f);
    const float exponent = b * ((float)(bits - one) + bend);
    bits = (int32_t)CP_MIN(exponent, 57 * unit) + one;
    f = (float)(bits & fraction);
    bits -= (int32_t)(f * (unit - f) * (0.3043f / unit + 0.0782f / (unit * unit) * f));
    memcpy(&x, &bits, sizeof x);
    return x;
}

#endif
