#include "integrate/rescale.h"

#include "base/order.h"

#include <math.h>

enum { SAMPLE = 20000 };

static double squared_length(const cp_rescale *rescale, const float *point)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int64_t d = 0; d < rescale->dims; d++) {
        const double y = rescale->weight[d] * (point[d] - rescale->centre[d]);
        sum += y * y;
    }
    return sum;
}

cp_rescale cp_identity_rescale(cp_arena *arena, int64_t dims)
{
    const cp_rescale rescale = {dims, CP_NEW(arena, double, dims), CP_RAW(arena, double, dims), 0};
    for (int64_t d = 0; d < dims; d++)
        rescale.weight[d] = 1;
    return rescale;
}

cp_rescale cp_fit_rescale(cp_arena *arena, const cp_dense *points, const double *signal,
                          double radius_factor)
{
    cp_rescale rescale = cp_identity_rescale(arena, points->cols);
    const float *mean = cp_group_means(arena, points, NULL, 1).value;
    for (int64_t d = 0; d < rescale.dims; d++) {
        rescale.centre[d] = mean[d];
        rescale.weight[d] = signal ? sqrt(signal[d]) : 1;
    }
    const int64_t count = CP_MIN(points->rows, SAMPLE);
    double *length = CP_RAW(arena, double, count);
    for (int64_t i = 0; i < count; i++)
        length[i] = squared_length(&rescale, cp_row(points, i * points->rows / count));
    rescale.radius = radius_factor * sqrt(cp_quantile(length, count, 0.5));
    return rescale;
}

static double curvature(const cp_rescale *rescale)
{
    return rescale->radius > 0 ? 1 / (rescale->radius * rescale->radius) : 0;
}

void cp_apply_rescale(const cp_rescale *rescale, cp_dense *points)
{
#pragma omp parallel for if (points->rows > SAMPLE)
    for (int64_t r = 0; r < points->rows; r++) {
        float *point = cp_row(points, r);
        const double scale = 1 / sqrt(1 + squared_length(rescale, point) * curvature(rescale));
        for (int64_t d = 0; d < rescale->dims; d++)
            point[d] = (float)(scale * rescale->weight[d] * (point[d] - rescale->centre[d]));
    }
}

void cp_undo_rescale(const cp_rescale *rescale, cp_dense *points)
{
    for (int64_t r = 0; r < points->rows; r++) {
        float *point = cp_row(points, r);
        const double left = 1 - cp_dot(point, point, rescale->dims) * curvature(rescale);
        const double scale = 1 / sqrt(fmax(left, 1e-6));
        for (int64_t d = 0; d < rescale->dims; d++)
            point[d] = (float)(rescale->centre[d] + scale * point[d] / rescale->weight[d]);
    }
}
