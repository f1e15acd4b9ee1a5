/* What the tests for markers need of each feature in each group of cells. */
#ifndef CP_MARKERS_SUMS_H
#define CP_MARKERS_SUMS_H

#include "linalg/rows.h"

typedef enum {
    CP_LOG1P_VALUES, /* ln(1 + x) of scaled counts */
    CP_SIGNED_VALUES /* scores, CLR, or logs of unknown make */
} cp_value_scale;

/* One feature in one set of cells. */
typedef struct {
    double cells, expressed;
    double sum, squares; /* of the values above 0 */
    double linear;       /* the sum of expm1(value), or if signed of all values */
} cp_sums;

typedef struct {
    int32_t groups;
    int64_t features;
    cp_value_scale scale;
    cp_sums *sums;  /* group g's features begin at sums + g * features */
    cp_sums *total; /* each feature over all groups */
} cp_group_sums;

/* One pass on all threads. `group` has a code for each row; a negative one leaves the row out. */
cp_status cp_sum_groups(cp_arena *arena, const cp_rows *values, const int32_t *group,
                        int32_t groups, cp_value_scale scale, cp_group_sums *out);

CP_INLINE const cp_sums *cp_sums_of(const cp_group_sums *all, int32_t group)
{
    return all->sums + group * all->features;
}

cp_sums cp_sums_plus(const cp_sums *a, const cp_sums *b);
/* The cells of `whole` that are not in `part`. */
cp_sums cp_sums_minus(const cp_sums *whole, const cp_sums *part);

/* 0 for no cells. */
CP_INLINE double cp_share_expressed(const cp_sums *sums)
{
    return sums->cells > 0 ? sums->expressed / sums->cells : 0;
}

/* ln(1 + mean expm1(value)) in `a` less the same in `b`, or if signed the difference of the
 * means. Always finite. */
double cp_log_fold_change(const cp_sums *a, const cp_sums *b, cp_value_scale scale);

#endif
