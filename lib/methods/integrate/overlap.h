/* Matched clusters are seldom quite the same cells. These tell biology from batch effect there. */
#ifndef CP_INTEGRATE_OVERLAP_H
#define CP_INTEGRATE_OVERLAP_H

#include "base/random.h"
#include "integrate/matching.h"

/* For each match, the gap between the parts of its clusters that correspond. One of the two may
 * hold a second type, or a longer stretch of a continuum, and that moves its centre. So each
 * cluster is cut into parts by k-means. A part shares out its cells among the other cluster's
 * nearest parts, and a pair of parts counts by the lesser of what each gives the other. */
cp_dense cp_overlap_gaps(cp_arena *arena, const cp_dense *points, const int32_t *cluster,
                         const cp_matching *matching, cp_random random);

/* For each cluster, from 0 to 1, how far its best match shows a batch effect. What the batches'
 * shifts leave of a gap may just repeat the difference between two clusters of one batch: then the
 * partner is a neighbouring type, or the rest of the same one, and to close the gap would lose
 * biology. A certain match, and the best one between two batches, count in full. `means` has a row
 * for each cluster, and `rest` for each match: a less b. `depth` is each cluster's mean size
 * factor, or NULL, and `noise` a cell's variance in each dimension. */
float *cp_guide_weights(cp_arena *arena, const cp_dense *means, const cp_dense *rest,
                        const float *depth, double noise, const cp_matching *matching);

#endif
