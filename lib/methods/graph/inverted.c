#include "graph/inverted.h"

#include "base/names.h"
#include "base/order.h"
#include "linalg/kmeans.h"

#include <float.h>
#include <math.h>

enum {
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

/* For `count` points from `first`, which share a home. */
CP_VECTORISED static void distances_to_gaps(const cp_inverted *index, int32_t home, int64_t first,
                                            int64_t count, const float *own, const cp_dense *gaps)
{
    const float slack = cp_rounding_slack(index->centres.cols);
    for (int32_t c = 0; c < index->lists; c++) {
        const float edge = cp_row(&index->edge, home)[c], slope = cp_row(&index->slope, home)[c];
        float *gap = cp_row(gaps, c);
#pragma omp simd
        for (int64_t q = first; q < first + count; q++) {
            const float beyond = gap[q] * (1 - slack) - own[q] * (1 + slack) - edge;
            gap[q] = beyond > 0 ? beyond / slope : 0;
        }
    }
}

cp_dense cp_list_gaps(const cp_inverted *index, const cp_dense *columns, int64_t count,
                      const int32_t *home, float *room)
{
    const cp_dense gaps = {index->lists, columns->cols, room};
    cp_squared_distances_across(&index->centres, columns, room);
    float *own = CP_RAW(NULL, float, count);
    for (int64_t q = 0; q < count; q++)
        own[q] = cp_row(&gaps, home[q])[q];
    for (int64_t first = 0, end = 0; first < count; first = end) {
        while (end < count && home[end] == home[first])
            end++;
        distances_to_gaps(index, home[first], first, end - first, own, &gaps);
    }
    cp_release(own);
    return gaps;
}

static cp_dense offsets_from(cp_arena *arena, const cp_dense *points, const float *centre)
{
    const cp_dense offsets = cp_dense_copy(arena, points);
    for (int64_t i = 0; i < points->rows; i++)
        for (int64_t d = 0; d < points->cols; d++)
            cp_row(&offsets, i)[d] -= centre[d];
    return offsets;
}

static cp_slab make_slab(cp_arena *arena, const cp_dense *points, const int32_t *item,
                         int64_t count, const float *centre)
{
    cp_slab slab = {
        .points = cp_dense_take(arena, points, item, count), .item = item, .lowest_item = item[0]};
    cp_arena *scratch = cp_arena_new(arena);
    const cp_dense columns = cp_as_columns(scratch, &slab.points);
    slab.rounded = cp_quantised_new(arena, count, points->cols, false);
    for (int64_t i = 0; i < count; i += CP_SPAN)
        cp_quantise_span(&columns, centre, i, &slab.rounded);
    cp_arena_free(scratch);
    for (int64_t i = 0; i < count; i++) {
        slab.longest = CP_MAX(slab.longest, slab.rounded.length[i]);
        slab.error = CP_MAX(slab.error, slab.rounded.error[i]);
        slab.outness += slab.rounded.length[i] / (float)count;
        slab.lowest_item = CP_MIN(slab.lowest_item, item[i]);
    }
    for (int64_t i = count; i < slab.rounded.width; i++) {
        slab.rounded.length[i] = FLT_MAX;
        slab.rounded.step[i] = 0;
    }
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

/* Fills column c of index->edge and index->slope. With u and v the offsets of x and h from c,
 *     |x - c|^2 - |x - h|^2 = 2 u.v - |v|^2. */
CP_VECTORISED static void bound_list(cp_arena *arena, const cp_inverted *index, int32_t c)
{
    const int64_t dims = index->centres.cols;
    const float slack = cp_rounding_slack(dims);
    cp_arena *scratch = cp_arena_new(arena);
    const float *centre = cp_row(&index->centres, c);
    const cp_dense spokes = offsets_from(scratch, &index->centres, centre);
    float *product = CP_RAW(scratch, float, (int64_t)CP_STRIP *CP_SLAB), longest = 0;
    float *greatest = CP_NEW(scratch, float, index->lists);
    for (const cp_slab *slab = index->slab + index->start[c];
         slab < index->slab + index->start[c + 1]; slab++) {
        const cp_dense offsets = offsets_from(scratch, &slab->points, centre);
        const cp_dense columns = cp_as_columns(scratch, &offsets);
        longest = CP_MAX(longest, slab->longest);
        for (int32_t h = 0; h < index->lists; h++) {
            if (h % CP_STRIP == 0) {
                const cp_dense strip = cp_row_range(&spokes, h, CP_MIN(CP_STRIP, index->lists - h));
                cp_products_across(&strip, &columns, product);
            }
            const float *own = product + h % CP_STRIP * columns.cols;
            float most = greatest[h];
#pragma omp simd reduction(max : most)
            for (int64_t i = 0; i < columns.cols; i++)
                most = CP_MAX(most, own[i]);
            greatest[h] = most;
        }
    }
    for (int32_t h = 0; h < index->lists; h++) {
        const float length = cp_dot(cp_row(&spokes, h), cp_row(&spokes, h), dims);
        cp_row(&index->edge, h)[c] = 2 * greatest[h] - length + 2 * slack * (longest + length);
        cp_row(&index->slope, h)[c] = 2 * sqrtf(length) * (1 + slack) + FLT_MIN;
    }
    cp_arena_free(scratch);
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
    if (points->rows == 0)
        return (cp_inverted){0};
    cp_inverted index = {.points = points->rows, .centres = choose_centres(arena, points)};
    index.lists = (int32_t)index.centres.rows;
    index.list = CP_RAW(arena, int32_t, points->rows);
    cp_nearest_centre(points, &index.centres, index.list);
    index.edge = cp_dense_new(arena, index.lists, index.lists);
    index.slope = cp_dense_new(arena, index.lists, index.lists);
    fill_lists(arena, &index, points);
    return index;
}
