/* The Wilcoxon rank-sum test of each group of cells against the others, for every feature. */
#ifndef CP_MARKERS_WILCOXON_H
#define CP_MARKERS_WILCOXON_H

#include "markers/bimodal.h"

enum { CP_MOST_RANKED_GROUPS = UINT16_MAX };

/* Gives z[group * features + feature]: with U the Mann-Whitney count,
 *     z = (U - E U, moved 1/2 towards 0) / sd U,
 * where the variance allows for ties. It is positive if the group is higher, and 0 if all values
 * tie or a side is empty.
 *
 * `sums` come from cp_sum_groups on the same values and codes. Only stored entries are sorted,
 * since the zeros are one tie. Features are taken in slabs of about `budget` bytes, with one pass
 * over the matrix for each; the result does not depend on that. */
cp_status cp_wilcoxon(cp_arena *arena, const cp_rows *values, const int32_t *group,
                      const cp_group_sums *sums, int64_t budget, double **z);

#endif
