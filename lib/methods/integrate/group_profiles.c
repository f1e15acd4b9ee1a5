#include "integrate/group_profiles.h"

#include "base/fastmath.h"
#include "base/names.h"
#include "base/order.h"

#include <math.h>

enum { RUN = 256 };
/* Above any log of a count, and low enough for the squares to fit a float. */
#define HIGHEST_LOG 25

typedef enum { COUNTS, LOGS, LOGS_OR_SCORES } value_kind;

typedef struct {
    value_kind kind;
    const float *size; /* of each cell of counts; may be NULL */
    const int32_t *group;
    int32_t groups;
} grouping;

/* A gene's two sums lie together, so that one instruction adds to both. */
CP_INLINE void add_scaled(const int32_t *index, const float *value, int64_t count, float scale,
                          double *sums)
{
    for (int64_t first = 0; first < count; first += RUN) {
        const int64_t run = CP_MIN(RUN, count - first);
        double term[2 * RUN];
        for (int64_t i = 0; i < run; i++) {
            const float x = scale * fabsf(value[first + i]);
            term[2 * i] = x;
            term[2 * i + 1] = x * x;
        }
#pragma GCC unroll 4
        for (int64_t i = 0; i < run; i++) {
            double *both = sums + 2 * (int64_t)index[first + i];
            both[0] += term[2 * i];
            both[1] += term[2 * i + 1];
        }
    }
}

CP_INLINE void add_logs(const int32_t *index, const float *value, int64_t count, bool may_be_scores,
                        double *sums)
{
    bool scores = false;
    for (int64_t i = 0; may_be_scores && i < count; i++)
        scores |= value[i] < 0;
    for (int64_t first = 0; first < count; first += RUN) {
        const int64_t run = CP_MIN(RUN, count - first);
        float x[RUN];
        for (int64_t i = 0; i < run; i++) {
            const float above = CP_MIN(CP_MAX(value[first + i], 0), HIGHEST_LOG);
            const float grown = cp_expf(above) - 1;
            x[i] = scores ? above * above : grown;
        }
        add_scaled(index + first, x, run, 1, sums);
    }
}

CP_INLINE float scale_of_counts(const float *size, const float *count, int64_t entries)
{
    if (size)
        return *size > 1e-20f ? 1 / *size : 1;
    float total = 1e-20f;
#pragma omp simd reduction(+ : total)
    for (int64_t i = 0; i < entries; i++)
        total += fabsf(count[i]);
    return 1e4f / total;
}

/* A group's cells are taken together, while its sums are in the cache. */
CP_VECTORISED static void add_chunk(const cp_chunk *chunk, const void *context, double *sums)
{
    const grouping *by = context;
    const cp_sparse *x = &chunk->x;
    const int32_t *group = by->group + chunk->first;
    const cp_members cells = cp_group_members(chunk->arena, group, x->rows, by->groups);
    for (int64_t m = 0; m < cells.start[by->groups]; m++) {
        const int64_t r = cells.item[m], count = x->start[r + 1] - x->start[r];
        const int32_t *index = x->index + x->start[r];
        const float *value = x->value + x->start[r];
        const float *size = by->size ? by->size + chunk->first + r : NULL;
        double *own = sums + 2 * x->cols * group[r];
        if (by->kind == COUNTS)
            add_scaled(index, value, count, scale_of_counts(size, value, count), own);
        else
            add_logs(index, value, count, by->kind == LOGS_OR_SCORES, own);
    }
    cp_release(cells.item);
    cp_release(cells.start);
}

static cp_group_profiles new_profiles(cp_arena *arena, int64_t groups, int64_t genes)
{
    return (cp_group_profiles){cp_dense_new(arena, groups, genes),
                               cp_dense_new(arena, groups, genes), CP_NEW(arena, double, groups)};
}

static cp_status profile(cp_arena *arena, const cp_rows *values, const grouping *by,
                         cp_group_profiles *out)
{
    cp_arena *scratch = cp_arena_new(arena);
    const int64_t entries = by->groups * values->cols;
    double *sums = cp_new_sums(scratch, 2 * entries);
    CP_TRY(cp_rows_sum(values, add_chunk, by, sums, 2 * entries));
    *out = new_profiles(arena, by->groups, values->cols);
    for (int64_t at = 0; at < entries; at++) {
        out->sum.value[at] = (float)sums[2 * at];
        out->squares.value[at] = (float)sums[2 * at + 1];
    }
    for (int64_t r = 0; r < values->rows; r++)
        if (by->group[r] >= 0)
            out->cells[by->group[r]]++;
    cp_arena_free(scratch);
    return CP_OK;
}

cp_status cp_profile_groups(cp_arena *arena, const cp_rows *values, cp_value_scale scale,
                            const int32_t *group, int32_t groups, cp_group_profiles *out)
{
    const value_kind kind = scale == CP_SIGNED_VALUES ? LOGS_OR_SCORES : LOGS;
    return profile(arena, values, &(grouping){kind, NULL, group, groups}, out);
}

cp_status cp_profile_counts(cp_arena *arena, const cp_rows *counts, const float *size,
                            const int32_t *group, int32_t groups, cp_group_profiles *out)
{
    return profile(arena, counts, &(grouping){COUNTS, size, group, groups}, out);
}

double *cp_highest_means(cp_arena *arena, const cp_group_profiles *profiles)
{
    double *highest = CP_NEW(arena, double, profiles->sum.cols);
    for (int64_t k = 0; k < profiles->sum.rows; k++) {
        const float *sum = cp_row(&profiles->sum, k);
        const double share = profiles->cells[k] > 0 ? 1 / profiles->cells[k] : 0;
        for (int64_t g = 0; g < profiles->sum.cols; g++)
            highest[g] = CP_MAX(highest[g], share * sum[g]);
    }
    return highest;
}

cp_group_profiles cp_map_profiles(cp_arena *arena, const cp_group_profiles *profiles,
                                  const int32_t *target, int64_t cols)
{
    const cp_group_profiles mapped = new_profiles(arena, profiles->sum.rows, cols);
    for (int64_t k = 0; k < mapped.sum.rows; k++) {
        mapped.cells[k] = profiles->cells[k];
        for (int64_t g = 0; g < profiles->sum.cols; g++)
            if (target[g] >= 0) {
                cp_row(&mapped.sum, k)[target[g]] = cp_row(&profiles->sum, k)[g];
                cp_row(&mapped.squares, k)[target[g]] = cp_row(&profiles->squares, k)[g];
            }
    }
    return mapped;
}

int32_t *cp_choose_expressed(cp_arena *arena, const double *level, int64_t genes, int64_t most,
                             int64_t *chosen)
{
    int32_t *order = cp_order(arena, level, genes), *target = CP_RAW(arena, int32_t, genes);
    *chosen = 0;
    for (int64_t rank = genes - 1; rank >= 0; rank--)
        target[order[rank]] = *chosen < most && level[order[rank]] > 0 ? (int32_t)(*chosen)++ : -1;
    cp_release(order);
    return target;
}

int32_t *cp_choose_expressed_in_either(cp_arena *arena, const cp_group_profiles *a,
                                       const cp_group_profiles *b, int64_t most, int64_t *chosen)
{
    double *highest = cp_highest_means(arena, a), *of_b = cp_highest_means(arena, b);
    for (int64_t g = 0; g < a->sum.cols; g++)
        highest[g] = CP_MAX(highest[g], of_b[g]);
    int32_t *target = cp_choose_expressed(arena, highest, a->sum.cols, most, chosen);
    cp_release(highest);
    cp_release(of_b);
    return target;
}
