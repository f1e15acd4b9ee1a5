/* The part of the batch effect that all of a batch's cell types share. */
#ifndef CP_INTEGRATE_SHIFT_H
#define CP_INTEGRATE_SHIFT_H

#include "integrate/matching.h"
#include "linalg/matrix.h"

/* A row s for each batch, which minimises the weighted sum, over the matches, of the distance
 * between the two centres once each has lost its batch's s. A match weighs as its probability times
 * the root of its smaller cluster's size. Distances, not their squares, let a few wrong matches
 * have little say. Each batch also has half a vote for no shift, which settles a tie in favour of
 * the smaller. `centres` has a row for each cluster, and squared distances much below `softness`
 * count as 0. A batch with no match gets zeros. */
cp_dense cp_batch_shifts(cp_arena *arena, const cp_dense *centres, const cp_matching *matching,
                         double softness);

#endif
