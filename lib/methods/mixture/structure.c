#include "mixture/structure.h"

#include "linalg/kmeans.h"

#include <math.h>

enum { GROUPS = 16, CELLS_FOR_A_GROUP = 10, KMEANS_ROUNDS = 20 };

/* Added to each squared length, as a share of their mean. Without it the cells of a panel of two or
 * three antibodies would collapse onto two points or a circle. */
#define SOFTENING 0.25f
/* About what chance gives a thousand cells of noise. */
#define LEAST_STRUCTURE 0.02
/* Of a total variance of 1. Less than this is left only where cells coincide. */
#define LEAST_SCATTER 1e-3

void cp_give_unit_variance(cp_arena *arena, const cp_dense *points)
{
    double *variance = cp_dense_variances(arena, points), total = 0;
    for (int64_t d = 0; d < points->cols; d++)
        total += variance[d];
    cp_release(variance);
    const float scale = total > 0 ? (float)(1 / sqrt(total)) : 0;
    for (int64_t i = 0; i < points->rows * points->cols; i++)
        points->value[i] *= scale;
}

void cp_even_lengths(cp_arena *arena, const cp_dense *points)
{
    cp_give_unit_variance(arena, points);
    for (int64_t j = 0; j < points->rows; j++) {
        float *point = cp_row(points, j);
        const float length = sqrtf(cp_dot(point, point, points->cols) + SOFTENING);
        for (int64_t d = 0; d < points->cols; d++)
            point[d] /= length;
    }
    cp_give_unit_variance(arena, points);
}

/* Evens the lengths of the points. */
static double scatter_left(cp_arena *arena, const cp_dense *points, cp_random random)
{
    cp_even_lengths(arena, points);
    const int groups = (int)CP_MIN(GROUPS, 1 + points->rows / CELLS_FOR_A_GROUP);
    const cp_kmeans_result found = cp_kmeans(arena, points, groups, KMEANS_ROUNDS, random);
    double sum = 0;
    for (int64_t j = 0; j < points->rows; j++)
        sum += cp_squared_distance(cp_row(points, j), cp_row(&found.centres, found.nearest[j]),
                                   points->cols);
    return fmax(sum / (double)points->rows, LEAST_SCATTER);
}

double cp_structure(cp_arena *arena, const cp_dense *points, cp_random random)
{
    cp_arena *scratch = cp_arena_new(arena);
    const double *variance = cp_dense_variances(scratch, points);
    const cp_dense own = cp_dense_copy(scratch, points);
    const cp_dense cloud = cp_dense_new(scratch, points->rows, points->cols);
    for (int64_t i = 0; i < cloud.rows * cloud.cols; i++)
        cloud.value[i] = (float)(sqrt(variance[i % cloud.cols]) * cp_random_normal(&random));
    const double ratio =
        scatter_left(scratch, &cloud, random) / scatter_left(scratch, &own, random);
    cp_arena_free(scratch);
    return fmax(ratio - 1, LEAST_STRUCTURE);
}
