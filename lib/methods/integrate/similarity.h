/* Matching clusters by their marker genes. */
#ifndef CP_INTEGRATE_SIMILARITY_H
#define CP_INTEGRATE_SIMILARITY_H

#include "integrate/profile.h"

typedef struct {
    bool published;
    double threshold, profile_threshold;
    double discord; /* the excess that any match may have (see discord.h); 0 for no limit */
    int partners;   /* see cp_compare_batches */
} cp_similarity_options;

/* Three figures compare two clusters:
 *   overlap   the markers that they share, as a share of the shorter list;
 *   cosine    of their means over the markers of either;
 *   contrast  the cosine of d|d|, where d is a cluster's mean less that of its batch's clusters.
 *             Squaring lets the few genes that define a type outweigh the many that drift.
 *
 * As published, every pair matches whose mean of overlap and cosine is above the threshold.
 * Otherwise that mean is averaged with the contrast, and each must be the other's best.
 *
 * A batch of a single type has no markers worth the name. Against a much more varied batch, each
 * of its clusters matches the one whose profile it shares best, above `profile_threshold`: over
 * the varied batch's markers, take the root of each mean, less the least in that batch and cut
 * off at the greatest; the figure is the cosine of the squares.
 *
 * Unless `published`, a match is then refused if each side has genes that the other lacks. */
void cp_match_by_markers(cp_arena *arena, const cp_profile_table *table,
                         const cp_similarity_options *options, cp_matching *matching);

#endif
