/* Revising the matches once the batches share a space. */
#ifndef CP_INTEGRATE_REMATCH_H
#define CP_INTEGRATE_REMATCH_H

#include "integrate/matching.h"
#include "linalg/matrix.h"

/* Matches the clusters that are each other's nearest, and closer than their own spread, and
 * keeps the old matches that these do not contradict. Nearness alone is no evidence, so only
 * batches that already have a match take part. */
void cp_rematch(cp_arena *arena, const cp_dense *points, const int32_t *cluster,
                cp_matching *matching);

#endif
