#include "linalg/kmeans.h"

#include "linalg/across.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

enum { TILE = 160, SEEDING_POINTS_PER_CENTRE = 100, LEAST_SEEDING_POINTS = 4000 };

/* For each column, the row of the least score + offset, first among equals. The rows are numbered
 * from `first`, and `least` and `best` carry on from the rows before. */
CP_VECTORISED static void keep_least(const cp_dense *score, const float *offset, int32_t first,
                                     float *restrict least, int32_t *restrict best)
{
    for (int32_t r = 0; r < score->rows; r++) {
        const float *row = cp_row(score, r), added = offset[first + r];
#pragma omp simd
        for (int64_t c = 0; c < score->cols; c++) {
            const float sum = row[c] + added;
            best[c] = sum < least[c] ? first + r : best[c];
            least[c] = CP_MIN(sum, least[c]);
        }
    }
}

static void assign_tile(const cp_dense *points, const cp_dense *spokes, const float *offset,
                        int32_t *nearest)
{
    cp_arena *scratch = cp_arena_new(NULL);
    const cp_dense columns = cp_as_columns(scratch, points);
    _Alignas(64) float score[CP_STRIP * TILE], least[TILE];
    int32_t best[TILE] = {0};
    for (int i = 0; i < TILE; i++)
        least[i] = FLT_MAX;
    for (int32_t c = 0; c < spokes->rows; c += CP_STRIP) {
        const cp_dense strip = cp_row_range(spokes, c, CP_MIN(CP_STRIP, spokes->rows - c));
        cp_products_across(&strip, &columns, score);
        keep_least(&(cp_dense){strip.rows, columns.cols, score}, offset, c, least, best);
    }
    memcpy(nearest, best, (size_t)points->rows * sizeof *best);
    cp_arena_free(scratch);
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
#pragma omp parallel for schedule(dynamic, 2) if (points->rows > 1024)
    for (int64_t first = 0; first < points->rows; first += TILE) {
        const cp_dense tile = cp_row_range(points, first, CP_MIN(TILE, points->rows - first));
        assign_tile(&tile, &spokes, offset, nearest + first);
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
