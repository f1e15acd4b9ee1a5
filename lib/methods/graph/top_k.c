#include "graph/top_k.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { KEY_LANES = 8, BINS = 64 };

/* A key has the bits of a squared distance above those of an index. Read as a double it is
 * positive and finite, and orders candidates by distance and then by index. */
CP_INLINE double make_key(float squared, int32_t index)
{
    uint32_t high;
    memcpy(&high, &squared, sizeof high);
    const uint64_t bits = (uint64_t)high << 32 | (uint32_t)index;
    double key;
    memcpy(&key, &bits, sizeof key);
    return key;
}

CP_INLINE float read_key(double key, int32_t *index)
{
    uint64_t bits;
    memcpy(&bits, &key, sizeof bits);
    const uint32_t high = (uint32_t)(bits >> 32);
    float squared;
    memcpy(&squared, &high, sizeof squared);
    *index = (int32_t)(bits & INT32_MAX);
    return squared;
}

int64_t cp_top_k_room(int k)
{
    return (int64_t)(k / KEY_LANES + 2) * KEY_LANES;
}

void cp_top_k_start(cp_top_k *list)
{
    for (int64_t j = 0; j < cp_top_k_room(list->k); j++)
        list->key[j] = j < list->k ? make_key(INFINITY, INT32_MAX) : 0;
    list->worst = INFINITY;
}

/* Insertion without a branch: the worst drops out, unless the new key is worse still. */
CP_INLINE void insert(double *key, int k, double new_key)
{
    for (int first = 0; first < k; first += KEY_LANES)
#pragma omp simd
        for (int j = 0; j < KEY_LANES; j++) {
            const double kept = CP_MIN(key[first + j], new_key);
            key[first + j] = CP_MAX(key[first + j + 1], kept);
        }
}

/* A score that at least `count` columns reach, or FLT_MAX: the least in each of several bins
 * are that many different columns. */
CP_INLINE float reached_by(const float *score, int width, int count)
{
    float least[BINS], reached = FLT_MAX;
    for (int b = 0; b < BINS; b++)
        least[b] = FLT_MAX;
    for (int first = 0; first < width; first += CP_SPAN)
#pragma omp simd
        for (int l = 0; l < CP_SPAN; l++)
            least[first % BINS + l] = CP_MIN(least[first % BINS + l], score[first + l]);
    int32_t rank[BINS] = {0};
    for (int other = 0; other < BINS; other++) {
#pragma omp simd
        for (int b = 0; b < BINS; b++)
            rank[b] += least[other] <= least[b];
    }
#pragma omp simd reduction(min : reached)
    for (int b = 0; b < BINS; b++) {
        const float enough = rank[b] >= count ? least[b] : FLT_MAX;
        reached = CP_MIN(reached, enough);
    }
    return reached;
}

/* Lists the columns whose score is not above the limit, and counts them. */
CP_INLINE int screen(const float *score, int width, float limit, int *column)
{
    _Static_assert(CP_SLAB <= 32 * CP_SPAN, "each lane has a bit for each of its columns");
    uint32_t passed[CP_SPAN] = {0}, lanes = 0;
    for (uint32_t bit = 1; width > 0; width -= CP_SPAN, score += CP_SPAN, bit *= 2) {
#pragma omp simd
        for (int l = 0; l < CP_SPAN; l++)
            passed[l] |= bit & ((uint32_t)(score[l] > limit) - 1);
    }
#pragma omp simd reduction(| : lanes)
    for (int l = 0; l < CP_SPAN; l++)
        lanes |= (uint32_t)(passed[l] != 0) << l;
    int count = 0;
    for (; lanes; lanes &= lanes - 1) {
        const int l = __builtin_ctz(lanes);
        for (uint32_t bits = passed[l]; bits; bits &= bits - 1)
            column[count++] = __builtin_ctz(bits) * CP_SPAN + l;
    }
    return count;
}

CP_VECTORISED static void offer(cp_top_k *list, const cp_slab *slab, const float *score,
                                float length, float error)
{
    const int64_t dims = slab->points.cols;
    const int width = (int)slab->rounded.width;
    const float slack = cp_rounding_slack(dims);
    error += slab->error;
    const float spare = 4 * slack * (length + slab->longest);
    float radius = sqrtf(list->worst);
    if (isinf(radius))
        radius = sqrtf(reached_by(score, width, list->k + 1) + length + spare) + error;
    const float limit = (radius + error) * (radius + error) * (1 + slack) - length + spare;
    int column[CP_SLAB];
    const int count = screen(score, width, limit, column);
    if (count == 0)
        return;
    for (int c = 0; c < count; c++)
        for (int64_t d = 0; d < dims && column[c] < slab->points.rows; d += 16)
            __builtin_prefetch(cp_row(&slab->points, column[c]) + d);
    double found[CP_SLAB];
    int measured = 0;
    for (int c = 0; c < count; c++) {
        if (column[c] >= slab->points.rows || slab->item[column[c]] == list->self)
            continue;
        const float *point = cp_row(&slab->points, column[c]);
        found[measured++] =
            make_key(cp_squared_distance(list->point, point, dims), slab->item[column[c]]);
    }
    for (int c = 0; c < measured; c++)
        insert(list->key, list->k, found[c]);
    list->worst = read_key(list->key[0], &list->worst_index);
}

void cp_top_k_offer(cp_top_k *list, const cp_slab *slab, const float *score, float length,
                    float error)
{
    offer(list, slab, score, length, error);
}

void cp_top_k_write(const cp_top_k *list, int32_t *index, float *distance)
{
    for (int j = 0; j < list->k; j++)
        distance[j] = sqrtf(read_key(list->key[list->k - 1 - j], &index[j]));
}
