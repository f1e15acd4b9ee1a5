/* Geometric sketching (Hie et al. 2019): a sample that is even in space, not in cells.
 *
 * The points are covered by a grid of equal boxes, about the largest of which `size` are
 * occupied. The sketch takes that many boxes at random, and one random point from each. A dense
 * population fills no more boxes than a sparse one of the same extent, so rare types survive. */
#ifndef CP_SKETCH_SKETCH_H
#define CP_SKETCH_SKETCH_H

#include "base/random.h"
#include "linalg/matrix.h"

#include <stdbool.h>

/* Leaves `size` of the flagged points flagged, or all if there are no more. They must be finite. */
void cp_sketch(cp_arena *arena, const cp_dense *points, int64_t size, cp_random random, bool *keep);

#endif
