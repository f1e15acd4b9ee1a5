/* Numbers at the speed that a matrix of text needs. Each scanner returns the end of what it read,
 * or NULL for anything unusual, which the caller then gives to a general parser. */
#ifndef CP_TEXT_DECIMAL_H
#define CP_TEXT_DECIMAL_H

#include "base/compiler.h"

#include <endian.h>
#include <stdint.h>
#include <string.h>

/* Eight characters, the first of them in the lowest byte. */
CP_INLINE uint64_t cp_word_at(const char *text)
{
    uint64_t word;
    memcpy(&word, text, sizeof word);
    return le64toh(word);
}

#define CP_EACH_BYTE(byte) ((uint64_t)(byte) * (UINT64_MAX / 0xff))

/* Appends any digits to *value, which wraps if there are too many. */
CP_INLINE const char *cp_scan_digits(const char *at, uint64_t *value)
{
    for (unsigned digit; (digit = (unsigned char)*at - (unsigned)'0') < 10; at++)
        *value = *value * 10 + digit;
    return at;
}

CP_INLINE const char *cp_scan_whole(const char *at, uint64_t *value)
{
    *value = 0;
    const char *end = cp_scan_digits(at, value);
    return end > at && end - at < 19 ? end : NULL;
}

/* At most 19 digits, scaled by a power of ten that a double holds exactly. */
CP_INLINE const char *cp_scan_decimal(const char *at, float *value)
{
    static const double power[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                   1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                   1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    const double sign = *at == '-' ? -1 : 1;
    at += *at == '-';
    uint64_t digits = 0, exponent = 0;
    const char *point = cp_scan_digits(at, &digits);
    const char *end = *point == '.' ? cp_scan_digits(point + 1, &digits) : point;
    int64_t scale = end > point ? point + 1 - end : 0;
    if (point == at || point - at - scale > 19)
        return NULL;
    if (*end == 'e' || *end == 'E') {
        const char mark = end[1];
        if (!(end = cp_scan_whole(end + 1 + (mark == '-' || mark == '+'), &exponent)))
            return NULL;
        scale += mark == '-' ? -(int64_t)exponent : (int64_t)exponent;
    }
    if (scale < -22 || scale > 18)
        return NULL;
    const double size = sign * (double)digits;
    *value = (float)(scale < 0 ? size / power[-scale] : size * power[scale]);
    return end;
}

/* The same, but quickest for a whole number that `after` follows. */
CP_INLINE const char *cp_scan_count(const char *at, char after, float *value)
{
    uint64_t whole;
    const char *end = cp_scan_whole(at, &whole);
    if (!end || *end != after)
        return cp_scan_decimal(at, value);
    *value = (float)(int64_t)whole;
    return end;
}

#endif
