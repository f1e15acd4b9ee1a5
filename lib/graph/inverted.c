#include "graph/inverted.h"

#include "linalg/kmeans.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum {
    LANES = 32,           /* centres measured side by side */
    LEAST_INDEXED = 2000, /* fewer points make one list */
    LEAST_LIST = 300,     /* shorter lists make poor matrix products */
    SAMPLE_PER_LIST = 24,
    ROUNDS = 6,
};

/* The lists only steer the search, so one fixed seed serves. */
static cp_dense choose_centres(cp_arena *arena, const cp_dense *points)
{
    const int64_t n = points->rows;
    const int lists = n < LEAST_INDEXED ? 1 : (int)fmin((double)n / LEAST_LIST, 2 * sqrt(n));
    const int64_t size = CP_MIN(n, (int64_t)lists * SAMPLE_PER_LIST);
    cp_arena *scratch = cp_arena_new(arena);
    cp_random random = cp_random_seed(0, "inverted index");
    int32_t *rows = CP_RAW(scratch, int32_t, size);
    for (int64_t i = 0; i < size; i++)
        rows[i] =
            (int32_t)(i * (n / size) + cp_random_below(&random, n / size) + i * (n % size) / size);

    cp_dense sample = cp_dense_take(scratch, points, rows, size);
    cp_dense_centre(&sample);
    const cp_kmeans_result means = cp_kmeans(scratch, &sample, lists, ROUNDS, random);
    sample = cp_dense_take(scratch, points, rows, size);
    const cp_dense centres = cp_group_means(arena, &sample, means.nearest, lists);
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

void cp_centre_distances(const cp_inverted *index, const float *point, float *out)
{
    measure(&index->across, point, out);
}

int32_t *cp_home_lists(cp_arena *arena, const cp_inverted *index, const cp_dense *points)
{
    int32_t *home = CP_NEW(arena, int32_t, points->rows);
#pragma omp parallel if (index->lists > 1)
    {
        float *distance = CP_RAW(arena, float, index->across.cols);
#pragma omp for schedule(dynamic, 1024)
        for (int64_t i = 0; i < points->rows; i++) {
            measure(&index->across, cp_row(points, i), distance);
            float least = distance[0];
            for (int32_t c = 1; c < index->lists; c++)
                if (distance[c] < least) {
                    least = distance[c];
                    home[i] = c;
                }
        }
        cp_release(distance);
    }
    return home;
}

CP_VECTORISED static void distances_to_gaps(const cp_inverted *index, int32_t home, float *gap)
{
    const float slack = cp_rounding_slack(index->points.cols), own = gap[home] * (1 + slack);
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

/* Copies in the points of list c, and finds its edge as seen from every other list. */
CP_VECTORISED static void fill_list(cp_inverted *index, const cp_dense *points, int32_t c,
                                    float *distance, float *edge)
{
    const float slack = cp_rounding_slack(points->cols), *centre = cp_row(&index->centres, c);
    for (int32_t h = 0; h < index->lists; h++)
        edge[h] = -FLT_MAX;
    for (int64_t at = index->members.start[c]; at < index->members.start[c + 1]; at++) {
        const float *point = cp_row(points, index->members.item[at]);
        float *offset = cp_row(&index->offsets, at);
        memcpy(cp_row(&index->points, at), point, (size_t)points->cols * sizeof(float));
        for (int64_t d = 0; d < points->cols; d++)
            offset[d] = point[d] - centre[d];
        index->norm[at] = cp_dot(offset, offset, points->cols) * (1 - slack);

        measure(&index->across, point, distance);
        const float own = distance[c] * (1 + slack);
#pragma omp simd
        for (int32_t h = 0; h < index->lists; h++)
            edge[h] = CP_MAX(edge[h], own - distance[h] * (1 - slack));
    }
    measure(&index->across, centre, distance);
    for (int32_t h = 0; h < index->lists; h++) {
        cp_row(&index->edge, h)[c] = edge[h];
        cp_row(&index->slope, h)[c] = 2 * sqrtf(distance[h]) * (1 + slack) + FLT_MIN;
    }
}

cp_inverted cp_inverted_new(cp_arena *arena, const cp_dense *points)
{
    const int64_t n = points->rows, dims = points->cols;
    cp_inverted index = {.centres = choose_centres(arena, points)};
    index.lists = (int32_t)index.centres.rows;
    index.across = cp_dense_new(arena, dims, (int64_t)(index.lists + LANES - 1) / LANES * LANES);
    for (int32_t c = 0; c < index.lists; c++)
        for (int64_t d = 0; d < dims; d++)
            cp_row(&index.across, d)[c] = cp_row(&index.centres, c)[d];

    index.list = cp_home_lists(arena, &index, points);
    index.members = cp_group_members(arena, index.list, n, index.lists);
    index.points = cp_dense_new(arena, n, dims);
    index.offsets = cp_dense_new(arena, n, dims);
    index.norm = CP_RAW(arena, float, n);
    index.edge = cp_dense_new(arena, index.lists, index.lists);
    index.slope = cp_dense_new(arena, index.lists, index.lists);
#pragma omp parallel if (index.lists > 1)
    {
        float *distance = CP_RAW(arena, float, 2 * index.across.cols);
#pragma omp for schedule(dynamic)
        for (int32_t c = 0; c < index.lists; c++)
            fill_list(&index, points, c, distance, distance + index.across.cols);
        cp_release(distance);
    }
    return index;
}
