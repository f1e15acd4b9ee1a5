/* Checking and completing the matches, once the batches share a space. */
#ifndef CP_INTEGRATE_REMATCH_H
#define CP_INTEGRATE_REMATCH_H

#include "integrate/clouds.h"

/* The matches give each batch's shift. With that removed:
 *  - clusters that are each other's nearest, and close, gain a match;
 *  - a match is lost if its gap runs along a difference between cell types in both batches, if
 *    it is too large for the batches' shift, or if it would chain together distinct clusters of one
 * batch;
 *  - a batch with just two matches, which contradict each other, loses both;
 *  - a cluster still unmatched that lies within one of another batch is matched by inclusion.
 * Nearness alone is no evidence, so a batch with no match gains none. */
void cp_rematch(cp_arena *arena, cp_clouds *clouds, int partners, cp_matching *matching);

#endif
