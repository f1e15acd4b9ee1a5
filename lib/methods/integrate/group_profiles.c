#include "integrate/group_profiles.h"

#include "base/fastmath.h"
#include "base/order.h"

#include <math.h>

enum { RUN = 256 };
/* Above any log of a count, and low enough for the squares to fit a float. */
#define HIGHEST_LOG 25

typedef struct {
    const int32_t *group;
    cp_value_scale scale;
} grouping;

CP_VECTORISED static void add_run(const int32_t *index, const float *value, int64_t count,
                                  bool scores, double *sums)
{
    float x[RUN];
    for (int64_t i = 0; i < count; i++) {
        const float above = CP_MIN(CP_MAX(value[i], 0), HIGHEST_LOG), grown = cp_expf(above) - 1;
        x[i] = scores ? above * above : grown;
    }
    for (int64_t i = 0; i < count; i++) {
        sums[2 * (int64_t)index[i]] += x[i];
        sums[2 * (int64_t)index[i] + 1] += x[i] * x[i];
    }
}

static void add_chunk(const cp_chunk *chunk, const void *context, double *sums)
{
    const grouping *by = context;
    const cp_sparse *x = &chunk->x;
    for (int64_t r = 0; r < x->rows; r++) {
        const int32_t group = by->group[chunk->first + r];
        bool scores = false;
        for (int64_t at = x->start[r]; by->scale == CP_SIGNED_VALUES && at < x->start[r + 1]; at++)
            scores |= x->value[at] < 0;
        for (int64_t at = x->start[r]; group >= 0 && at < x->start[r + 1]; at += RUN)
            add_run(x->index + at, x->value + at, CP_MIN(RUN, x->start[r + 1] - at), scores,
                    sums + 2 * x->cols * group);
    }
}

static cp_group_profiles new_profiles(cp_arena *arena, int64_t groups, int64_t genes)
{
    return (cp_group_profiles){cp_dense_new(arena, groups, genes),
                               cp_dense_new(arena, groups, genes), CP_NEW(arena, double, groups)};
}

cp_status cp_profile_groups(cp_arena *arena, const cp_rows *values, cp_value_scale scale,
                            const int32_t *group, int32_t groups, cp_group_profiles *out)
{
    cp_arena *scratch = cp_arena_new(arena);
    const int64_t entries = groups * values->cols;
    double *sums = cp_new_sums(scratch, 2 * entries);
    CP_TRY(cp_rows_sum(values, add_chunk, &(grouping){group, scale}, sums, 2 * entries));
    *out = new_profiles(arena, groups, values->cols);
    for (int64_t at = 0; at < entries; at++) {
        out->sum.value[at] = (float)sums[2 * at];
        out->squares.value[at] = (float)sums[2 * at + 1];
    }
    for (int64_t r = 0; r < values->rows; r++)
        if (group[r] >= 0)
            out->cells[group[r]]++;
    cp_arena_free(scratch);
    return CP_OK;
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
