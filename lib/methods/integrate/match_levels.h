/* The clusters of two batches on one log scale, as same_type.h compares them. */
#ifndef CP_INTEGRATE_MATCH_LEVELS_H
#define CP_INTEGRATE_MATCH_LEVELS_H

#include "integrate/group_profiles.h"

/* One batch: a row for each group that has cells. */
typedef struct {
    int32_t *group;
    cp_dense level, noise; /* y = ln(1 + mean / pseudocount), and its sampling variance */
    float *floor, *centre; /* for each gene: y in the lowest cluster, and its mean over them */
    cp_dense apart;        /* the distance between each two of its clusters */
} cp_batch_levels;

/* A distance is the mean, by relevance, of each difference of y; within a batch, less its standard
 * error. */
typedef struct {
    cp_batch_levels side[2];
    int64_t genes;
    float *relevance; /* each gene's share of the variance between the clusters of a batch */
    cp_dense across;  /* the distance from each cluster of side 0 to each of side 1 */
} cp_match_levels;

/* Over the `genes` best expressed genes. The pseudocount is in counts a cell of the shallower
 * batch. */
cp_match_levels cp_take_match_levels(cp_arena *arena, const cp_group_profiles *a,
                                     const cp_group_profiles *b, int64_t genes, double pseudocount);

#endif
