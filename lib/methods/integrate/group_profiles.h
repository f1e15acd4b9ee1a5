/* What is kept of a cluster in order to match it: two sums for each gene. */
#ifndef CP_INTEGRATE_GROUP_PROFILES_H
#define CP_INTEGRATE_GROUP_PROFILES_H

#include "markers/sums.h"

/* A row for each group of cells and a column for each gene. Rows add, so groups can be joined. */
typedef struct {
    cp_dense sum, squares; /* of the cells' normalised counts, and of their squares */
    double *cells;
} cp_group_profiles;

/* `values` are on a log scale, and the log is undone. If they are signed scores instead, such as
 * CLR, the squares of the positive ones stand for counts. Rows of a negative group are left out. */
cp_status cp_profile_groups(cp_arena *arena, const cp_rows *values, cp_value_scale scale,
                            const int32_t *group, int32_t groups, cp_group_profiles *out);
/* The same from raw counts, which is faster. Each cell's are divided by its `size`, or if that is
 * NULL scaled to a total of 10,000. */
cp_status cp_profile_counts(cp_arena *arena, const cp_rows *counts, const float *size,
                            const int32_t *group, int32_t groups, cp_group_profiles *out);

/* Each gene's highest mean in any group. */
double *cp_highest_means(cp_arena *arena, const cp_group_profiles *profiles);

/* Column c becomes column target[c] of `cols`, or is left out if that is negative. */
cp_group_profiles cp_map_profiles(cp_arena *arena, const cp_group_profiles *profiles,
                                  const int32_t *target, int64_t cols);

/* Numbers the genes with the highest levels above 0, `most` at most, and gives the others -1. */
int32_t *cp_choose_expressed(cp_arena *arena, const double *level, int64_t genes, int64_t most,
                             int64_t *chosen);
/* The same, by a gene's highest mean in any group of `a` or `b`. */
int32_t *cp_choose_expressed_in_either(cp_arena *arena, const cp_group_profiles *a,
                                       const cp_group_profiles *b, int64_t most, int64_t *chosen);

#endif
