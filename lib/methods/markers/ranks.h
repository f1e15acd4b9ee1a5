/* Rank sums for a few features at once. For wilcoxon.c. */
#ifndef CP_MARKERS_RANKS_H
#define CP_MARKERS_RANKS_H

#include "base/arena.h"

#include <string.h>

enum { CP_SLOT_BITS = 16 };

/* A value other than 0. Packed, since these fill nearly all the memory used. */
typedef struct __attribute__((packed)) {
    uint32_t key;  /* orders as the value does */
    uint16_t slot; /* the feature, above the bits of the group */
} cp_ranked;

CP_INLINE uint32_t cp_rank_key(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return value < 0 ? ~bits : bits | 0x80000000u;
}

/* Entries are compared only with those of their own feature. */
typedef struct {
    int64_t *lead;     /* for each slot: entries below its own, less entries above, summed */
    int32_t *negative; /* for each slot: its entries below 0 */
    double *ties;      /* for each feature: the sum of t^3 - t over ties of t entries */
} cp_rank_sums;

/* The order of the entries has no bearing on the result. */
cp_rank_sums cp_sum_ranks(cp_arena *arena, const cp_ranked *entries, int64_t count,
                          int64_t features, int group_bits);

#endif
