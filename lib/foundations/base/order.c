#include "base/order.h"

#include <math.h>
#include <stdlib.h>

static int compare_values(const void *a, const void *b)
{
    const double x = *(const double *)a, y = *(const double *)b;
    if (isnan(x) || isnan(y))
        return !isnan(y) - !isnan(x);
    return (x > y) - (x < y);
}

static int compare_positions(const void *a, const void *b, void *key)
{
    const int32_t i = *(const int32_t *)a, j = *(const int32_t *)b;
    const int order = compare_values((const double *)key + i, (const double *)key + j);
    return order ? order : (i > j) - (i < j);
}

int32_t *cp_order(cp_arena *arena, const double *key, int64_t count)
{
    int32_t *order = CP_RAW(arena, int32_t, count);
    for (int32_t i = 0; i < count; i++)
        order[i] = i;
    qsort_r(order, (size_t)count, sizeof *order, compare_positions, (void *)key);
    return order;
}

void cp_sort(double *values, int64_t count)
{
    qsort(values, (size_t)count, sizeof *values, compare_values);
}

double cp_quantile(double *values, int64_t count, double share)
{
    cp_sort(values, count);
    const double position = share * (double)(count - 1);
    const int64_t below = (int64_t)position, above = CP_MIN(below + 1, count - 1);
    return values[below] + (position - (double)below) * (values[above] - values[below]);
}
