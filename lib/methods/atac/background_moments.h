/* The mean and variance of a k-mer's background, worked out instead of drawn.
 *
 * Every peak at a node of the grid draws from the same distribution. So in one cell, a background
 * set's sum has as its mean and variance the sums over the nodes of one draw's, each times the
 * k-mer's number of peaks there. That is two dense products in place of a sparse one for each set.
 * What is summed is each peak's residual, its count less the cell's total times its share, which
 * allows to first order for a set's expected count varying with the draw. */
#ifndef CP_ATAC_BACKGROUND_MOMENTS_H
#define CP_ATAC_BACKGROUND_MOMENTS_H

#include "atac/background.h"
#include "atac/kmers.h"
#include "linalg/matrix.h"

typedef struct cp_background_moments cp_background_moments;

/* `total` has each peak's count over all cells. */
const cp_background_moments *cp_background_moments_new(cp_arena *arena, const cp_kmer_table *table,
                                                       const double *total,
                                                       const cp_background_options *options);

/* One cell's non-zero counts. */
typedef struct {
    const int32_t *index;
    const float *value;
    int64_t count;
} cp_peak_counts;

/* For each of mean->rows cells and each k-mer, the moments of a background set's count over its
 * share of all counts. On the calling thread. */
void cp_expect_backgrounds(cp_arena *arena, const cp_background_moments *moments,
                           const cp_peak_counts *cell, cp_dense *mean, cp_dense *variance);

#endif
