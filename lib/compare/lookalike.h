/* Telling a cluster that one side lacks from one that the integration failed to join.
 *
 * Each cell of the other side votes for the cluster of its nearest cell on this side. If the
 * type were there but out of place, its cells would still vote for this cluster. A type that is
 * really another must vote somewhere too, so the voters are then checked in the uncorrected
 * values: they must have the same features raised over the shared clusters of their own side.
 * That baseline cancels what the condition or the batch does to every cell. */
#ifndef CP_COMPARE_LOOKALIKE_H
#define CP_COMPARE_LOOKALIKE_H

#include "compare/verdict.h"

/* Makes undetermined each specific cluster whose voters are `ratio` of its share or more, and
 * like it. Likeness is the cosine between the two sets of raised features. */
cp_status cp_seek_lookalikes(cp_arena *arena, const cp_study *study, cp_contrast contrast,
                             const cp_compare_options *options, cp_verdict *verdicts);

#endif
