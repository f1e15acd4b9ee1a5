/* Whether a cluster belongs to both sides of a contrast, or to one.
 *
 * It is shared if its smaller share is at least `ratio` of its larger, which counts as a half at
 * most. Below twice that limit, the two sides' cells must also be alike (see signature.h).
 * Otherwise it is specific if three other explanations fail, and undetermined if one stands:
 *   - chance: a binomial test must put the ratio of shares below the root of `ratio`, at 1%;
 *   - one odd sample: more than half of its side's samples must have it;
 *   - a failed integration: the other side must have no counterpart. That is a cluster that leans
 *     to the other side and is like this one; or that side's part of a shared cluster, if it is
 *     about as like this one as like the rest of its own.
 * With the user's own labels, the cells of a shared cluster are taken to be what they say. */
#ifndef CP_COMPARE_VERDICT_H
#define CP_COMPARE_VERDICT_H

#include "compare/contrast.h"

typedef enum { CP_SHARED, CP_SPECIFIC, CP_UNDETERMINED, CP_CHANGED_STATE } cp_standing;

typedef struct {
    cp_standing standing;
    int side; /* that with the larger share */
    int32_t cells[2];
    double share[2]; /* the mean over each side's samples */
    const char *evidence;
} cp_verdict;

/* Each cluster's cells, shares and side, with no standing yet. */
cp_verdict *cp_measure_clusters(cp_arena *arena, const cp_sample_sums *sums,
                                const cp_contrast *contrast);

/* One for each cluster. Both sides need a sample. */
cp_verdict *cp_judge_clusters(cp_arena *arena, const cp_study *study, const cp_contrast *contrast,
                              const cp_compare_options *options);

#endif
