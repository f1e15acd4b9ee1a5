/* Telling a cluster that one side lacks from one that the integration failed to join.
 *
 * The evidence is the uncorrected values, so it does not rest on the integration under question.
 * A cluster's signature on one side is how far each feature rises above that side's mean in the
 * shared clusters. The baseline cancels what the condition or the batch does to every cell, so
 * without a shared cluster nothing can be told. Likeness is the cosine of two signatures. */
#ifndef CP_COMPARE_LOOKALIKE_H
#define CP_COMPARE_LOOKALIKE_H

#include "compare/verdict.h"

/* Makes undetermined each specific cluster that has a counterpart: cells of the other side, at
 * least `ratio` of its share, that are like it. They may form a cluster that leans to their side.
 * Unless the clusters are the user's own, they may also be in a shared cluster, if they are about
 * as like this one as like the rest of theirs. */
void cp_seek_lookalikes(cp_arena *arena, const cp_study *study, cp_contrast contrast,
                        const cp_compare_options *options, cp_verdict *verdicts);

#endif
