#include "linalg/kmeans.h"

#include "linalg/across.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

enum { TILE = 256, SEEDING_POINTS_PER_CENTRE = 100, LEAST_SEEDING_POINTS = 4000 };

/* The position of the least score[c] + offset[c], first among equals. */
CP_VECTORISED static int32_t least_sum(float *score, const float *offset, int32_t count)
{
    float least = FLT_MAX;
#pragma omp simd reduction(min : least)
    for (int32_t c = 0; c < count; c++) {
        score[c] += offset[c];
        least = CP_MIN(least, score[c]);
    }
    int32_t best = count - 1;
#pragma omp simd reduction(min : best)
    for (int32_t c = 0; c < count; c++) {
        const int32_t candidate = score[c] == least ? c : count;
        best = CP_MIN(best, candidate);
    }
    return best;
}

void cp_nearest_centre(const cp_dense *points, const cp_dense *centres, int32_t *nearest)
{
    /* With m the centres' mean, |x - c|^2 is |c - m|^2 + 2 m.(c - m) - 2 x.(c - m) plus a term
     * that is the same for every c. Taking m out keeps precision far from the origin. */
    cp_arena *scratch = cp_arena_new(NULL);
    const int64_t k = centres->rows, dims = centres->cols;
    const float *mean = cp_group_means(scratch, centres, NULL, 1).value;
    cp_dense spokes = cp_dense_copy(scratch, centres);
    cp_dense_centre(&spokes);
    float *offset = CP_NEW(scratch, float, k);
    for (int64_t c = 0; c < k; c++) {
        float *spoke = cp_row(&spokes, c);
        offset[c] = cp_dot(spoke, spoke, dims) + 2 * cp_dot(mean, spoke, dims);
        for (int64_t d = 0; d < dims; d++)
            spoke[d] *= -2;
    }
    const cp_dense columns = cp_as_columns(scratch, &spokes);
#pragma omp parallel if (points->rows > 4 * (int64_t)TILE)
    {
        cp_dense score = cp_aligned_dense(scratch, CP_STRIP, columns.cols);
#pragma omp for schedule(dynamic, TILE / CP_STRIP)
        for (int64_t first = 0; first < points->rows; first += CP_STRIP) {
            score.rows = CP_MIN(CP_STRIP, points->rows - first);
            const cp_dense tile = cp_row_range(points, first, score.rows);
            cp_products_across(&tile, &columns, score.value);
            for (int64_t r = 0; r < score.rows; r++)
                nearest[first + r] = least_sum(cp_row(&score, r), offset, (int32_t)k);
        }
    }
    cp_arena_free(scratch);
}

/* Lowers each squared distance to the one in `gap`, if that is less. Returns their sum. */
CP_VECTORISED static double keep_nearer(float *distance, const float *gap, int64_t count)
{
    double total = 0;
#pragma omp simd reduction(+ : total)
    for (int64_t r = 0; r < count; r++) {
        distance[r] = CP_MIN(gap[r], distance[r]);
        total += distance[r];
    }
    return total;
}

static int32_t draw_by_weight(const float *weight, int64_t count, double total, cp_random *random)
{
    double left = total * cp_random_uniform(random);
    int32_t r = 0;
    for (; r < count - 1 && left >= weight[r]; r++)
        left -= weight[r];
    return r;
}

/* Each new centre is the best of a few points drawn by their squared distance from the rest. */
static cp_dense seed_centres(cp_arena *arena, const cp_dense *points, int k, cp_random *random)
{
    const int64_t n = points->rows;
    const int most_tries = 2 + (int)log(k);
    const cp_dense columns = cp_as_columns(arena, points);
    const cp_dense trial = cp_aligned_dense(arena, most_tries, columns.cols);
    int32_t *chosen = CP_NEW(arena, int32_t, k), *candidate = CP_RAW(arena, int32_t, most_tries);
    float *gap = CP_RAW(arena, float, n);
    for (int64_t r = 0; r < n; r++)
        gap[r] = FLT_MAX;
    double total = 0;
    for (int c = 0; c < k; c++) {
        const int tries = c ? most_tries : 1;
        for (int t = 0; t < tries; t++)
            candidate[t] =
                c ? draw_by_weight(gap, n, total, random) : (int32_t)cp_random_below(random, n);
        const cp_dense tried = cp_dense_take(arena, points, candidate, tries);
        cp_squared_distances_across(&tried, &columns, trial.value);
        cp_release(tried.value);
        int best = 0;
        for (int t = 0; t < tries; t++) {
            const double left = keep_nearer(cp_row(&trial, t), gap, n);
            best = t == 0 || left < total ? t : best;
            total = best == t ? left : total;
        }
        chosen[c] = candidate[best];
        memcpy(gap, cp_row(&trial, best), (size_t)n * sizeof *gap);
    }
    return cp_dense_take(arena, points, chosen, k);
}

cp_dense cp_sample_rows(cp_arena *arena, const cp_dense *points, int64_t most, cp_random *random)
{
    if (points->rows <= most)
        return *points;
    int32_t *row = CP_RAW(arena, int32_t, most);
    for (int64_t r = 0, taken = 0; taken < most; r++)
        if (cp_random_below(random, points->rows - r) < most - taken)
            row[taken++] = (int32_t)r;
    return cp_dense_take(arena, points, row, most);
}

/* A centre with no points stays where it is. */
static void move_centres(cp_arena *arena, const cp_dense *points, cp_kmeans_result *result)
{
    cp_arena *scratch = cp_arena_new(arena);
    const int32_t k = (int32_t)result->centres.rows;
    const cp_dense means = cp_group_means(scratch, points, result->nearest, k);
    bool *used = CP_NEW(scratch, bool, k);
    for (int64_t r = 0; r < points->rows; r++)
        used[result->nearest[r]] = true;
    for (int32_t c = 0; c < k; c++)
        if (used[c])
            memcpy(cp_row(&result->centres, c), cp_row(&means, c),
                   (size_t)means.cols * sizeof(float));
    cp_arena_free(scratch);
}

cp_kmeans_result cp_kmeans(cp_arena *arena, const cp_dense *points, int k, int rounds,
                           cp_random random)
{
    cp_arena *scratch = cp_arena_new(arena);
    const int64_t most = CP_MAX(LEAST_SEEDING_POINTS, (int64_t)SEEDING_POINTS_PER_CENTRE * k);
    const cp_dense sample = cp_sample_rows(scratch, points, most, &random);
    const cp_dense seeds = seed_centres(scratch, &sample, k, &random);
    cp_kmeans_result result = {cp_dense_copy(arena, &seeds), CP_NEW(arena, int32_t, points->rows)};
    const size_t bytes = (size_t)points->rows * sizeof(int32_t);
    int32_t *before = CP_NEW(scratch, int32_t, points->rows);
    cp_nearest_centre(points, &result.centres, result.nearest);
    for (int round = 0; round < rounds; round++) {
        memcpy(before, result.nearest, bytes);
        move_centres(scratch, points, &result);
        cp_nearest_centre(points, &result.centres, result.nearest);
        if (!memcmp(before, result.nearest, bytes))
            break;
    }
    cp_arena_free(scratch);
    return result;
}
