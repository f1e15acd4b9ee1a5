#include "base/order.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FEW = 100 }; /* up to here, comparing is quicker than counting */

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

/* A whole number that sorts as compare_values would have the value. */
static uint64_t sortable(double value)
{
    uint64_t bits;
    value += 0.0; /* which makes -0 positive */
    memcpy(&bits, &value, sizeof bits);
    return isnan(value) ? UINT64_MAX : bits >> 63 ? ~bits : bits | 1ULL << 63;
}

/* Radix sort, from the lowest byte up. A byte that all keys share needs no pass. */
static void order_by_bytes(const double *key, int64_t count, int32_t *order)
{
    uint64_t *bits = CP_RAW(NULL, uint64_t, count);
    int32_t *spare = CP_RAW(NULL, int32_t, count), *from = order, *to = spare;
    int32_t place[8][256] = {0};
    for (int64_t i = 0; i < count; i++) {
        bits[i] = sortable(key[i]);
        for (int byte = 0; byte < 8; byte++)
            place[byte][bits[i] >> 8 * byte & 255]++;
    }
    for (int byte = 0; byte < 8; byte++) {
        if (place[byte][sortable(key[0]) >> 8 * byte & 255] == count)
            continue;
        for (int32_t digit = 255, end = (int32_t)count; digit >= 0; digit--)
            end = place[byte][digit] = end - place[byte][digit];
        for (int64_t i = 0; i < count; i++)
            to[place[byte][bits[from[i]] >> 8 * byte & 255]++] = from[i];
        from = to;
        to = from == order ? spare : order;
    }
    memmove(order, from, (size_t)count * sizeof *order);
    cp_release(spare);
    cp_release(bits);
}

int32_t *cp_order(cp_arena *arena, const double *key, int64_t count)
{
    int32_t *order = CP_RAW(arena, int32_t, count);
    for (int32_t i = 0; i < count; i++)
        order[i] = i;
    if (count <= FEW)
        qsort_r(order, (size_t)count, sizeof *order, compare_positions, (void *)key);
    else
        order_by_bytes(key, count, order);
    return order;
}

void cp_sort(double *values, int64_t count)
{
    if (count <= FEW) {
        qsort(values, (size_t)count, sizeof *values, compare_values);
        return;
    }
    double *unsorted = CP_COPY(NULL, double, values, count);
    int32_t *order = cp_order(NULL, values, count);
    for (int64_t i = 0; i < count; i++)
        values[i] = unsorted[order[i]];
    cp_release(order);
    cp_release(unsorted);
}

double cp_quantile(double *values, int64_t count, double share)
{
    cp_sort(values, count);
    const double position = share * (double)(count - 1);
    const int64_t below = (int64_t)position, above = CP_MIN(below + 1, count - 1);
    return values[below] + (position - (double)below) * (values[above] - values[below]);
}
