#include "graph/inverted.h"

#include "base/names.h"
#include "base/order.h"
#include "linalg/kmeans.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum {
    LANES = 64,           /* centres measured side by side */
    LEAST_INDEXED = 2000, /* fewer points make one list */
    LEAST_LIST = 300,     /* shorter lists make poor matrix products */
    SAMPLE_PER_LIST = 40,
    ROUNDS = 5,
};

/* Lloyd's rounds from random points, which unlike k-means++ spend the centres where the points
 * are dense. The lists only steer the search, so one fixed seed serves. */
static cp_dense choose_centres(cp_arena *arena, const cp_dense *points)
{
    const double n = (double)points->rows;
    const int lists = n < LEAST_INDEXED ? 1 : (int)fmin(n / LEAST_LIST, sqrt(n));
    cp_arena *scratch = cp_arena_new(arena);
    cp_random random = cp_random_seed(0, "inverted index");
    const cp_dense sample =
        cp_sample_rows(scratch, points, (int64_t)lists * SAMPLE_PER_LIST, &random);
    cp_dense centres = cp_sample_rows(scratch, &sample, lists, &random);
    int32_t *nearest = CP_RAW(scratch, int32_t, sample.rows);
    for (int round = 1; round <= ROUNDS; round++) {
        cp_nearest_centre(&sample, &centres, nearest);
        const cp_labels used = cp_labels_by_size(scratch, nearest, sample.rows);
        centres = cp_group_means(round < ROUNDS ? scratch : arena, &sample, used.code, used.levels);
    }
    cp_arena_free(scratch);
    return centres;
}

CP_VECTORISED static void measure(const cp_dense *across, const float *point, float *out)
{
    for (int64_t first = 0; first < across->cols; first += LANES) {
        float sum[LANES] = {0};
        for (int64_t d = 0; d < across->rows; d++) {
            const float *centre = cp_row(across, d) + first;
#pragma omp simd
            for (int c = 0; c < LANES; c++)
                sum[c] += (point[d] - centre[c]) * (point[d] - centre[c]);
        }
        memcpy(out + first, sum, sizeof sum);
    }
}

CP_VECTORISED static void distances_to_gaps(const cp_inverted *index, int32_t home, float *gap)
{
    const float slack = cp_rounding_slack(index->centres.cols), own = gap[home] * (1 + slack);
    const float *edge = cp_row(&index->edge, home), *slope = cp_row(&index->slope, home);
#pragma omp simd
    for (int32_t c = 0; c < index->lists; c++) {
        const float beyond = gap[c] * (1 - slack) - own - edge[c];
        gap[c] = beyond > 0 ? beyond / slope[c] : 0;
    }
}

void cp_list_gaps(const cp_inverted *index, const float *point, int32_t home, float *gap)
{
    measure(&index->across, point, gap);
    distances_to_gaps(index, home, gap);
}

static cp_slab make_slab(cp_arena *arena, const cp_dense *points, const int32_t *item,
                         int64_t count, const float *centre)
{
    const int64_t dims = points->cols;
    const int64_t width = (count + CP_SLAB_LANES - 1) / CP_SLAB_LANES * CP_SLAB_LANES;
    cp_slab slab = {.points = cp_dense_take(arena, points, item, count),
                    .item = item,
                    .lowest_item = item[0],
                    .columns = cp_aligned_dense(arena, dims + 1, width)};
    float *length = cp_row(&slab.columns, dims);
    for (int64_t i = 0; i < count; i++) {
        const float *point = cp_row(&slab.points, i);
        for (int64_t d = 0; d < dims; d++)
            cp_row(&slab.columns, d)[i] = point[d] - centre[d];
        length[i] = cp_squared_distance(point, centre, dims) * (1 - cp_rounding_slack(dims));
        slab.longest = CP_MAX(slab.longest, length[i]);
        slab.outness += length[i] / (float)count;
        slab.lowest_item = CP_MIN(slab.lowest_item, item[i]);
    }
    for (int64_t i = count; i < width; i++)
        length[i] = FLT_MAX;
    return slab;
}

static void make_slabs(cp_arena *arena, const cp_inverted *index, const cp_dense *points, int32_t c,
                       const int32_t *member, int64_t count)
{
    const float *centre = cp_row(&index->centres, c);
    const int64_t slabs = index->start[c + 1] - index->start[c];
    double *length = CP_NEW(arena, double, count);
    for (int64_t i = 0; i < count && slabs > 1; i++)
        length[i] = cp_squared_distance(cp_row(points, member[i]), centre, points->cols);
    int32_t *item = cp_order(arena, length, count);
    cp_release(length);
    for (int64_t i = 0; i < count; i++)
        item[i] = member[item[i]];

    cp_slab *slab = index->slab + index->start[c];
    for (int64_t s = 0; s < slabs; s++) {
        const int64_t first = s * count / slabs, end = (s + 1) * count / slabs;
        slab[s] = make_slab(arena, points, item + first, end - first, centre);
        slab[s].list = c;
        for (int64_t i = first; i < end; i++)
            index->slab_of[item[i]] = (int32_t)(index->start[c] + s);
    }
    for (int64_t s = slabs - 1; s >= 0; s--)
        slab[s].outness -= slab[0].outness;
}

/* Fills column c of index->edge and index->slope. */
CP_VECTORISED static void bound_list(cp_arena *arena, const cp_inverted *index, int32_t c)
{
    const float slack = cp_rounding_slack(index->centres.cols);
    float *distance = CP_RAW(arena, float, 2 * index->across.cols);
    float *edge = distance + index->across.cols;
    for (int32_t h = 0; h < index->lists; h++)
        edge[h] = -FLT_MAX;
    for (int64_t s = index->start[c]; s < index->start[c + 1]; s++)
        for (int64_t i = 0; i < index->slab[s].points.rows; i++) {
            measure(&index->across, cp_row(&index->slab[s].points, i), distance);
            const float own = distance[c] * (1 + slack);
#pragma omp simd
            for (int32_t h = 0; h < index->lists; h++)
                edge[h] = CP_MAX(edge[h], own - distance[h] * (1 - slack));
        }
    measure(&index->across, cp_row(&index->centres, c), distance);
    for (int32_t h = 0; h < index->lists; h++) {
        cp_row(&index->edge, h)[c] = edge[h];
        cp_row(&index->slope, h)[c] = 2 * sqrtf(distance[h]) * (1 + slack) + FLT_MIN;
    }
    cp_release(distance);
}

static void fill_lists(cp_arena *arena, cp_inverted *index, const cp_dense *points)
{
    const cp_members members = cp_group_members(arena, index->list, points->rows, index->lists);
    index->start = CP_NEW(arena, int64_t, index->lists + 1);
    for (int32_t c = 0; c < index->lists; c++)
        index->start[c + 1] =
            index->start[c] + (members.start[c + 1] - members.start[c] + CP_SLAB - 1) / CP_SLAB;
    index->slab = CP_RAW(arena, cp_slab, index->start[index->lists]);
    index->slab_of = CP_RAW(arena, int32_t, points->rows);
#pragma omp parallel for schedule(dynamic) if (index->lists > 1)
    for (int32_t c = 0; c < index->lists; c++) {
        make_slabs(arena, index, points, c, members.item + members.start[c],
                   members.start[c + 1] - members.start[c]);
        bound_list(arena, index, c);
    }
}

cp_inverted cp_inverted_new(cp_arena *arena, const cp_dense *points)
{
    cp_inverted index = {.centres = choose_centres(arena, points)};
    index.lists = (int32_t)index.centres.rows;
    index.across =
        cp_aligned_dense(arena, points->cols, (int64_t)(index.lists + LANES - 1) / LANES * LANES);
    for (int32_t c = 0; c < index.lists; c++)
        for (int64_t d = 0; d < points->cols; d++)
            cp_row(&index.across, d)[c] = cp_row(&index.centres, c)[d];
    index.list = CP_RAW(arena, int32_t, points->rows);
    cp_nearest_centre(points, &index.centres, index.list);
    index.edge = cp_dense_new(arena, index.lists, index.lists);
    index.slope = cp_dense_new(arena, index.lists, index.lists);
    fill_lists(arena, &index, points);
    return index;
}
