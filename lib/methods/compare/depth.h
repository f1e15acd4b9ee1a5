/* A contrast as it would have been had its samples been sequenced alike.
 *
 * Shallow cells fall below quality limits, stray into related clusters or form their own, so depth
 * alone changes shares, and with them genes. Here counts are thinned to the shallow samples' depth,
 * cells that are then poorer than any that was kept are dropped, and every cell is assigned anew by
 * one classifier. What differs after that is not due to depth. */
#ifndef CP_COMPARE_DEPTH_H
#define CP_COMPARE_DEPTH_H

#include "compare/contrast.h"

/* Each is side 1's over side 0's, as a geometric mean over samples; but 1 unless it goes with the
 * condition. What merely varies from sample to sample is part of the variation between replicates,
 * which the tests allow for. */
typedef struct {
    double counts;   /* of a cell */
    double survival; /* the share of cells that had enough counts to be kept */
} cp_depth_gap;

cp_depth_gap cp_find_depth_gap(cp_arena *arena, const cp_study *study, const cp_contrast *contrast);

/* The study's values must be counts. */
cp_status cp_sum_at_equal_depth(cp_arena *arena, const cp_study *study, const cp_contrast *contrast,
                                cp_sample_sums *out);

#endif
