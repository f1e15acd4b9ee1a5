/* Whether a cluster belongs to both sides of a contrast, or to one.
 *
 * It is shared if its smaller share is at least `ratio` of its larger, or half of `ratio`
 * outright, since a side that is all one type must not hide the other's. Otherwise it is specific
 * only if three other explanations fail, and undetermined if one stands:
 *   - chance: a binomial test must put the ratio of shares below the root of `ratio`, at 1%;
 *   - one odd sample: more than half of its side's samples must have it;
 *   - a failed integration: see lookalike.h. */
#ifndef CP_COMPARE_VERDICT_H
#define CP_COMPARE_VERDICT_H

#include "compare/study.h"

typedef enum { CP_SHARED, CP_SPECIFIC, CP_UNDETERMINED } cp_standing;

typedef struct {
    cp_standing standing;
    int side; /* that with the larger share */
    int32_t cells[2];
    double share[2]; /* the mean over each side's samples */
    const char *evidence;
} cp_verdict;

/* One for each cluster. Both sides need a sample. */
cp_verdict *cp_judge_clusters(cp_arena *arena, const cp_study *study, cp_contrast contrast,
                              const cp_compare_options *options);

#endif
