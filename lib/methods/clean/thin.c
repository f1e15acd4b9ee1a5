/* A bit decides on each molecule. Drawing the bits would take longer than using them, so each
 * cell reads them from a random place in a pool. */
#include "clean/thin.h"

#include <math.h>

enum { LEAST_EIGHTHS = 4, CHANCES = 5, PLACES = 4096, WORD = 32 };

struct cp_thinner {
    uint32_t *pool[CHANCES];
};

/* Bits that are each set with a chance of `eighths` / 8. */
static uint32_t biased_bits(cp_random *random, int eighths)
{
    uint64_t bits = 0;
    for (int digit = 0; digit < 3; digit++)
        bits = eighths >> digit & 1 ? bits | cp_random_bits(random) : bits & cp_random_bits(random);
    return eighths == 8 ? UINT32_MAX : (uint32_t)bits;
}

const cp_thinner *cp_thinner_new(cp_arena *arena, int64_t entries, cp_random random)
{
    cp_thinner *thinner = CP_NEW(arena, cp_thinner, 1);
    for (int c = 0; c < CHANCES; c++) {
        thinner->pool[c] = CP_RAW(arena, uint32_t, PLACES + entries);
        for (int64_t i = 0; i < PLACES + entries; i++)
            thinner->pool[c][i] = biased_bits(&random, LEAST_EIGHTHS + c);
    }
    return thinner;
}

/* Unlike the built-in, this vectorises on every CPU. */
CP_INLINE int32_t count_bits(uint32_t bits)
{
    bits -= bits >> 1 & 0x55555555;
    bits = (bits & 0x33333333) + (bits >> 2 & 0x33333333);
    bits = (bits + (bits >> 4)) & 0x0f0f0f0f;
    bits += bits >> 8;
    return (int32_t)((bits + (bits >> 16)) & 0x3f);
}

CP_VECTORISED static void thin(const uint32_t *bits, float chance, const float *count,
                               int64_t entries, float *restrict kept)
{
    for (int64_t e = 0; e < entries; e++) {
        const int32_t tossed = CP_MIN(CP_MAX((int32_t)count[e], 1), WORD);
        const float luck = (float)count_bits(bits[e] >> (WORD - tossed)) - chance * (float)tossed;
        /* Rounding at random keeps the mean. It never moves a whole number. */
        const float nudge = ((float)(int32_t)(bits[e] * 2654435761U >> 28) - 7.5f) / 16;
        const float sample =
            rintf(chance * count[e] + luck * sqrtf(count[e] / (float)tossed) + nudge);
        kept[e] = CP_MAX(sample, 0);
    }
}

void cp_thin(const cp_thinner *thinner, cp_random *random, const float *count, int64_t entries,
             float *kept)
{
    const int64_t c = cp_random_below(random, CHANCES);
    thin(thinner->pool[c] + cp_random_below(random, PLACES), (float)(LEAST_EIGHTHS + c) / 8, count,
         entries, kept);
}
