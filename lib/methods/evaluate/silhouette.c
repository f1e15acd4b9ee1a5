#include "evaluate/silhouette.h"

#include "linalg/across.h"

#include <math.h>

enum { LANES = 64 };

/* The points in use, group after group. Those scored come first in their group. */
typedef struct {
    cp_dense points;
    int32_t groups;
    int64_t *start;
    int64_t scored, most_of_a_group;
    int32_t *row, *group; /* of each point scored */
} sample;

static sample draw(cp_arena *arena, const cp_dense *points, const cp_labels *groups,
                   const cp_random *sampler, int64_t in_all)
{
    const int64_t n = points->rows;
    const cp_members members = cp_group_members(arena, groups->code, n, groups->levels);
    const int64_t share = CP_MAX(1, in_all / groups->levels);
    sample s = {.groups = groups->levels,
                .most_of_a_group = sampler ? CP_MIN(CP_SILHOUETTES_SCORED, share) : n,
                .start = CP_NEW(arena, int64_t, groups->levels + 1),
                .row = CP_RAW(arena, int32_t, n),
                .group = CP_RAW(arena, int32_t, n)};
    int32_t *kept = CP_RAW(arena, int32_t, n);
    for (int32_t g = 0; g < s.groups; g++) {
        int32_t *item = members.item + members.start[g];
        int64_t size = groups->size[g];
        if (sampler) {
            cp_random random = cp_random_fork(sampler, (uint64_t)g);
            cp_random_shuffle(&random, item, size);
            size = CP_MIN(size, CP_SILHOUETTES_AGAINST);
        }
        for (int64_t i = 0; i < size; i++) {
            kept[s.start[g] + i] = item[i];
            if (i >= s.most_of_a_group)
                continue;
            s.row[s.scored] = (int32_t)(s.start[g] + i);
            s.group[s.scored++] = g;
        }
        s.start[g + 1] = s.start[g] + size;
    }
    s.points = cp_dense_take(arena, points, kept, s.start[s.groups]);
    return s;
}

/* Adds to each column's sum its distances to the others. Differences are taken directly: expanding
 * the square for a matrix product would lose the digits of short distances. */
CP_VECTORISED static void sum_distances(const cp_dense *columns, const cp_dense *others,
                                        double *sum)
{
    _Alignas(64) float squared[CP_STRIP * LANES];
    for (int64_t j = 0; j < others->rows; j += CP_STRIP) {
        const cp_dense strip = cp_row_range(others, j, CP_MIN(CP_STRIP, others->rows - j));
        cp_squared_distances_across(&strip, columns, squared);
        for (int64_t r = 0; r < strip.rows; r++)
            for (int64_t i = 0; i < columns->cols; i++)
                sum[i] += sqrtf(squared[r * columns->cols + i]);
    }
}

static void score_tile(cp_arena *arena, const sample *s, int64_t first, double *width)
{
    const int count = (int)CP_MIN(LANES, s->scored - first);
    cp_arena *scratch = cp_arena_new(arena);
    const cp_dense tile = cp_dense_take(scratch, &s->points, s->row + first, count);
    const cp_dense columns = cp_as_columns(scratch, &tile);
    double own[LANES], nearest[LANES];
    for (int i = 0; i < count; i++)
        own[i] = nearest[i] = INFINITY;
    for (int32_t g = 0; g < s->groups; g++) {
        const cp_dense others =
            cp_row_range(&s->points, s->start[g], s->start[g + 1] - s->start[g]);
        double sum[LANES] = {0};
        sum_distances(&columns, &others, sum);
        for (int i = 0; i < count; i++)
            if (s->group[first + i] != g)
                nearest[i] = fmin(nearest[i], sum[i] / (double)others.rows);
            else if (others.rows > 1)
                own[i] = sum[i] / (double)(others.rows - 1);
    }
    for (int i = 0; i < count; i++) {
        const double larger = fmax(own[i], nearest[i]);
        width[first + i] = larger > 0 && isfinite(larger) ? (nearest[i] - own[i]) / larger : 0;
    }
    cp_arena_free(scratch);
}

cp_silhouettes cp_silhouette(cp_arena *arena, const cp_dense *points, const cp_labels *groups,
                             const cp_random *sampler, int64_t in_all)
{
    cp_arena *scratch = cp_arena_new(arena);
    const sample s = draw(scratch, points, groups, sampler, in_all);
    double *width = CP_RAW(scratch, double, s.scored);
#pragma omp parallel for schedule(dynamic)
    for (int64_t first = 0; first < s.scored; first += LANES)
        score_tile(scratch, &s, first, width);
    cp_silhouettes out = {.group_mean = CP_NEW(arena, double, groups->levels)};
    for (int64_t i = 0; i < s.scored; i++) {
        const double size = (double)groups->size[s.group[i]];
        const double part = width[i] / fmin(size, (double)s.most_of_a_group);
        out.group_mean[s.group[i]] += part;
        out.mean += part * size / (double)points->rows;
        out.mean_magnitude += fabs(part) * size / (double)points->rows;
    }
    cp_arena_free(scratch);
    return out;
}
