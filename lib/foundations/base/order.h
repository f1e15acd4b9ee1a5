/* Sorting and quantiles. */
#ifndef CP_BASE_ORDER_H
#define CP_BASE_ORDER_H

#include "base/arena.h"

/* The positions of `key` from least to greatest. Ties keep their order; NaN comes last. */
int32_t *cp_order(cp_arena *arena, const double *key, int64_t count);
void cp_sort(double *values, int64_t count);
/* Interpolates between ranks, as R and NumPy do by default. Sorts `values`; count > 0. */
double cp_quantile(double *values, int64_t count, double share);

/* How many of the rising `values` are at most `limit`. A binary search without branches. */
CP_INLINE int64_t cp_count_up_to(const double *values, int64_t count, double limit)
{
    int64_t low = 0;
    for (; count > 1; count -= count / 2)
        low += values[low + count / 2 - 1] <= limit ? count / 2 : 0;
    return low + (count == 1 && values[low] <= limit);
}

#endif
