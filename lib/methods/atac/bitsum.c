#include "atac/bitsum.h"

#include "base/compiler.h"

#include <string.h>

enum { LANES = 16 }; /* rows are whole cache lines */

int cp_bitsum_planes(uint64_t bound)
{
    return 64 - __builtin_clzll(bound | 1);
}

/* A full adder in every column: adds a and b to *sum, and returns the carry. */
CP_INLINE uint32_t add(uint32_t *sum, uint32_t a, uint32_t b)
{
    const uint32_t odd = a ^ b, carry = (a & b) | (odd & *sum);
    *sum ^= odd;
    return carry;
}

CP_INLINE uint32_t add_four(uint32_t *low, const uint32_t *const *row, int64_t w)
{
    const uint32_t first = add(&low[0], row[0][w], row[1][w]);
    return add(&low[1], first, add(&low[0], row[2][w], row[3][w]));
}

CP_INLINE uint32_t add_eight(uint32_t *low, const uint32_t *const *row, int64_t w)
{
    const uint32_t first = add_four(low, row, w);
    return add(&low[2], first, add_four(low, row + 4, w));
}

/* Adds one cache line of each row to `planes` planes. */
CP_INLINE void add_line(uint32_t *restrict plane, int planes, int64_t words,
                        const uint32_t *const *row, int64_t first)
{
    uint32_t carry[LANES];
#pragma GCC ivdep
#pragma GCC unroll 1
    for (int lane = 0; lane < LANES; lane++) {
        const int64_t w = first + lane;
        uint32_t low[] = {plane[w], plane[words + w], plane[2 * words + w], plane[3 * words + w]};
        const uint32_t half = add_eight(low, row, w);
        carry[lane] = add(&low[3], half, add_eight(low, row + 8, w));
        for (int j = 0; j < CP_BITSUM_DEPTH; j++)
            plane[j * words + w] = low[j];
    }
    for (int j = CP_BITSUM_DEPTH; j < planes; j++)
#pragma omp simd
        for (int lane = 0; lane < LANES; lane++)
            carry[lane] = add(&plane[j * words + first + lane], carry[lane], 0);
}

CP_VECTORISED static void add_groups(cp_bitsum *sum, const uint32_t *bits, const int32_t *rows,
                                     int64_t count, int power)
{
    const int64_t words = sum->words;
    for (int64_t first = 0; first < count; first += CP_BITSUM_GROUP) {
        const uint32_t *row[CP_BITSUM_GROUP];
        for (int i = 0; i < CP_BITSUM_GROUP; i++)
            row[i] = bits + rows[first + i] * words;
        sum->bound += (uint64_t)CP_BITSUM_GROUP << power;
        const int planes = cp_bitsum_planes(sum->bound) - power;
        for (int64_t w = 0; w < words; w += LANES)
            add_line(sum->plane + power * words, planes, words, row, w);
    }
}

void cp_bitsum_add(cp_bitsum *sum, const uint32_t *bits, const int32_t *rows, int64_t count,
                   int power)
{
    add_groups(sum, bits, rows, count, power);
}

CP_VECTORISED static void spread(const uint32_t *plane, int planes, int64_t words, float *out)
{
    for (int64_t w = 0; w < words; w++) {
        float value[32] = {0};
        for (int j = planes - 1; j >= 0; j--) {
            const uint32_t word = plane[j * words + w];
#pragma omp simd
            for (int bit = 0; bit < 32; bit++)
                value[bit] = 2 * value[bit] + (float)(int32_t)(word >> bit & 1);
        }
        memcpy(out + 32 * w, value, sizeof value);
    }
}

void cp_bitsum_take(cp_bitsum *sum, float *out)
{
    const int planes = cp_bitsum_planes(sum->bound);
    spread(sum->plane, planes, sum->words, out);
    memset(sum->plane, 0, (size_t)(planes * sum->words) * sizeof *sum->plane);
    sum->bound = 0;
}
