#include "integrate/depth.h"

#include "linalg/blas.h"

#include <math.h>

cp_dense cp_depth_scatter(cp_arena *arena, const cp_dense *points, const float *size,
                          const int32_t *cluster, int32_t clusters)
{
    cp_dense depth = cp_dense_new(arena, points->rows, 1);
    for (int64_t i = 0; i < points->rows; i++)
        depth.value[i] = size[i] > 0 ? logf(size[i]) : 0;
    const float *mean = cp_group_means(arena, &depth, cluster, clusters).value;
    double squares = 1e-9;
    for (int64_t i = 0; i < points->rows; i++) {
        depth.value[i] = cluster[i] >= 0 && size[i] > 0 ? depth.value[i] - mean[cluster[i]] : 0;
        squares += depth.value[i] * depth.value[i];
    }
    const cp_dense slope = cp_multiply(arena, CP_ATB, &depth, points);
    cp_dense scatter = cp_dense_new(arena, points->cols, points->cols);
    cp_gemm(CP_ATB, (float)(1 / squares), &slope, &slope, 0, &scatter);
    return scatter;
}
