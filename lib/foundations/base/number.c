#include "base/number.h"

#include "base/compiler.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Several times faster than the C library's. */
#define STB_SPRINTF_IMPLEMENTATION
#define STB_SPRINTF_NOUNALIGNED
#include <stb/stb_sprintf.h>

static int print(char *text, int digits, double value)
{
    return isnan(value) ? stbsp_sprintf(text, "NA") : stbsp_sprintf(text, "%.*g", digits, value);
}

/* The eight digits of a number under 10^8, one in each byte, the first in the lowest. Each step
 * halves every group of digits at once, and divides by multiplying. */
static uint64_t eight_digits(uint32_t number)
{
    const uint64_t fours = number / 10000 | (uint64_t)(number % 10000) << 32;
    const uint64_t hundreds = fours * 10486 >> 20 & 0x7f0000007f;
    const uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
    const uint64_t tens = twos * 103 >> 10 & 0x000f000f000f000f;
    return tens | (twos - 10 * tens) << 8;
}

/* Nearly all floats need no exponent. A float times 10^11 or less is exact as a double, so their
 * digits take one multiplication. No branch depends on them, as none could be predicted. */
int cp_print_float(char text[CP_NUMBER_SIZE], float value)
{
    static const double ten_to[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11};
    const double size = fabsf(value), shifted = size * 1e4;
    if (!(shifted >= 1 && size < 1e7))
        return print(text, 8, value);
    int place = (63 - __builtin_clzll((uint64_t)shifted)) * 1233 >> 12; /* log2 times log10(2) */
    place += shifted >= ten_to[place + 1];
    const uint64_t digits = eight_digits((uint32_t)(size * ten_to[11 - place] + 0.5));
    const int count = 8 - __builtin_clzll(digits) / 8; /* without the last zeros */
    const int whole = CP_MAX(place - 3, 0), zeros = CP_MAX(4 - place, 0);
    const uint64_t all = digits | 0x3030303030303030, fraction = all >> 8 * whole;
    const int point = CP_MAX(whole, 1), sign = value < 0;
    char *start = text + sign;
    *text = '-';
    memcpy(start, "00000000", 8);
    memcpy(start + zeros + (zeros > 0), &all, 8);
    memcpy(start + whole + zeros + 1, &fraction, 8);
    start[point] = '.';
    const int length = count > whole ? count + zeros + 1 : whole;
    start[length] = 0;
    return sign + length;
}

int cp_print_double(char text[CP_NUMBER_SIZE], double value)
{
    return print(text, 15, value);
}

bool cp_parse_number(const char *text, double *value)
{
    char *end;
    *value = strtod(text, &end);
    return end != text && !text[strspn(text, "+-.0123456789eE")] && !*end && isfinite(*value);
}
