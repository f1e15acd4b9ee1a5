#include "evaluate/silhouette.h"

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
                   const cp_random *sampler)
{
    const int64_t n = points->rows;
    const cp_members members = cp_group_members(arena, groups->code, n, groups->levels);
    const int64_t share = CP_MAX(1, CP_SILHOUETTES_IN_ALL / groups->levels);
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

/* `tile` holds LANES points, a dimension to a row. Differences are taken directly: expanding
 * the square for a matrix product would lose the digits of short distances. */
CP_VECTORISED static void sum_distances(const float *tile, const cp_dense *others, double *sum)
{
    const int64_t last = others->rows - 1, cols = others->cols;
    /* Four at a time, for independent sums. Past the end the last is repeated, and not counted. */
    for (int64_t j = 0; j <= last; j += 4) {
        const float *a = cp_row(others, j), *b = cp_row(others, CP_MIN(j + 1, last));
        const float *c = cp_row(others, CP_MIN(j + 2, last));
        const float *d = cp_row(others, CP_MIN(j + 3, last));
        float squared[4][LANES];
#pragma omp simd simdlen(16)
        for (int i = 0; i < LANES; i++) {
            float to_a = 0, to_b = 0, to_c = 0, to_d = 0;
            int64_t k = 0;
            do {
                const float x = tile[k * LANES + i];
                to_a += (x - a[k]) * (x - a[k]);
                to_b += (x - b[k]) * (x - b[k]);
                to_c += (x - c[k]) * (x - c[k]);
                to_d += (x - d[k]) * (x - d[k]);
            } while (++k < cols);
            squared[0][i] = to_a;
            squared[1][i] = to_b;
            squared[2][i] = to_c;
            squared[3][i] = to_d;
        }
        for (int64_t other = 0; other < 4 && j + other <= last; other++)
            for (int i = 0; i < LANES; i++)
                sum[i] += sqrtf(squared[other][i]);
    }
}

static void score_tile(const sample *s, int64_t first, float *tile, double *width)
{
    const int count = (int)CP_MIN(LANES, s->scored - first);
    double own[LANES], nearest[LANES];
    for (int i = 0; i < count; i++) {
        own[i] = nearest[i] = INFINITY;
        for (int64_t d = 0; d < s->points.cols; d++)
            tile[d * LANES + i] = cp_row(&s->points, s->row[first + i])[d];
    }
    for (int32_t g = 0; g < s->groups; g++) {
        const cp_dense others =
            cp_row_range(&s->points, s->start[g], s->start[g + 1] - s->start[g]);
        double sum[LANES] = {0};
        sum_distances(tile, &others, sum);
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
}

cp_silhouettes cp_silhouette(cp_arena *arena, const cp_dense *points, const cp_labels *groups,
                             const cp_random *sampler)
{
    cp_arena *scratch = cp_arena_new(arena);
    const sample s = draw(scratch, points, groups, sampler);
    double *width = CP_RAW(scratch, double, s.scored);
#pragma omp parallel
    {
        float *tile = CP_NEW(scratch, float, points->cols *LANES);
#pragma omp for schedule(dynamic)
        for (int64_t first = 0; first < s.scored; first += LANES)
            score_tile(&s, first, tile, width);
    }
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
