/* A shallow batch has noisier cells, which lie around those of a deep one instead of among them. */
#ifndef CP_INTEGRATE_SPREAD_H
#define CP_INTEGRATE_SPREAD_H

#include "base/names.h"
#include "linalg/matrix.h"

/* Scales the matched cells about their clusters' means, so that in each dimension every batch has
 * the geometric mean of the batches' variances. A batch's noise is its median variance over the
 * dimensions. No variance moves by more than twice what the noise does: the rest is biology. */
void cp_share_spread(cp_arena *arena, const cp_dense *points, const cp_labels *batches,
                     const cp_labels *clusters, const bool *matched);

#endif
