/* Adding up rows of bits, column by column.
 *
 * The sums are bit-sliced: plane j holds bit j of every column's sum, so that one logical
 * operation on a vector works on hundreds of columns. Rows go in sixteen at a time through a tree
 * of carry-save adders (the Harley-Seal method), at about five operations a row. */
#ifndef CP_ATAC_BITSUM_H
#define CP_ATAC_BITSUM_H

#include <stdint.h>

enum { CP_BITSUM_GROUP = 16, CP_BITSUM_DEPTH = 4 };

typedef struct {
    int64_t words;   /* in a row or a plane */
    uint32_t *plane; /* zeroed; room for the bits of `bound`, whatever it comes to */
    uint64_t bound;  /* no sum is greater */
} cp_bitsum;

/* Adds 2^power times each of the given rows of `bits`. `count` is a multiple of the group. */
void cp_bitsum_add(cp_bitsum *sum, const uint32_t *bits, const int32_t *rows, int64_t count,
                   int power);
/* Writes 32 sums for each word, and starts again from 0. */
void cp_bitsum_take(cp_bitsum *sum, float *out);

/* The number of planes that sums up to `bound` need. */
int cp_bitsum_planes(uint64_t bound);

#endif
