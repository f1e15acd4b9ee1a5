/* The Wilcoxon rank-sum test of each group of cells against the others, for every feature. */
#ifndef CP_MARKERS_WILCOXON_H
#define CP_MARKERS_WILCOXON_H

#include "markers/sums.h"

enum { CP_MOST_RANKED_GROUPS = UINT16_MAX };

typedef struct {
    /* At group * features + feature: the sum over the group's cells of the cells below less the
     * cells above. With U the Mann-Whitney count, that is 2 (U - E U). */
    double *lead;
    double *ties; /* for each feature: the sum of t^3 - t over ties of t cells */
} cp_ranking;

/* `sums` come from cp_sum_groups on the same values and codes. Only stored entries are sorted,
 * since the zeros are one tie. Features are taken in slabs of about `budget` bytes, with one pass
 * over the matrix for each; the result does not depend on that. */
cp_status cp_rank_exactly(cp_arena *arena, const cp_rows *values, const int32_t *group,
                          const cp_group_sums *sums, int64_t budget, cp_ranking *out);

typedef struct {
    /* (U - E U, moved 1/2 towards 0) / sd U, where the variance allows for ties. It is positive
     * if the group is higher, and 0 if all values tie or a side is empty. */
    double z;
    double auc; /* the chance that a cell of the group is above another, a tie counting half */
} cp_rank_test;

cp_rank_test cp_wilcoxon(const cp_ranking *ranking, const cp_group_sums *sums, int32_t group,
                         int64_t feature);

#endif
