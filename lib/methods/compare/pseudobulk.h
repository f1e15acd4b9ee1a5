/* Counts summed over groups of cells, and arithmetic on the rows of sums. */
#ifndef CP_COMPARE_PSEUDOBULK_H
#define CP_COMPARE_PSEUDOBULK_H

#include "linalg/rows.h"

enum { CP_MOST_SUMS = 250000000 }; /* two gigabytes */

/* Gives sums[group][feature], or NULL for a group without rows. Rows with a negative code are left
 * out. A table of more than CP_MOST_SUMS is refused. */
cp_status cp_pseudobulk(cp_arena *arena, const cp_rows *counts, const int32_t *code, int32_t groups,
                        double ***sums);

void cp_add_row(double *total, const double *row, int64_t count);
double cp_total(const double *values, int64_t count);

#endif
