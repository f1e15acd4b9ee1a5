#include "integrate/lens.h"

#include "base/order.h"

#include <math.h>

enum { SAMPLE = 20000 };

static double squared_length(const cp_lens *lens, const float *point)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int64_t d = 0; d < lens->dims; d++) {
        const double y = lens->weight[d] * (point[d] - lens->centre[d]);
        sum += y * y;
    }
    return sum;
}

cp_lens cp_plain_lens(cp_arena *arena, int64_t dims)
{
    const cp_lens lens = {dims, CP_NEW(arena, double, dims), CP_RAW(arena, double, dims), 0};
    for (int64_t d = 0; d < dims; d++)
        lens.weight[d] = 1;
    return lens;
}

cp_lens cp_fit_lens(cp_arena *arena, const cp_dense *points, const double *signal, double reach)
{
    cp_lens lens = cp_plain_lens(arena, points->cols);
    const float *mean = cp_group_means(arena, points, NULL, 1).value;
    for (int64_t d = 0; d < lens.dims; d++) {
        lens.centre[d] = mean[d];
        lens.weight[d] = signal ? sqrt(signal[d]) : 1;
    }
    const int64_t count = CP_MIN(points->rows, SAMPLE);
    double *length = CP_RAW(arena, double, count);
    for (int64_t i = 0; i < count; i++)
        length[i] = squared_length(&lens, cp_row(points, i * points->rows / count));
    lens.radius = reach * sqrt(cp_quantile(length, count, 0.5));
    return lens;
}

static double curvature(const cp_lens *lens)
{
    return lens->radius > 0 ? 1 / (lens->radius * lens->radius) : 0;
}

void cp_apply_lens(const cp_lens *lens, cp_dense *points)
{
#pragma omp parallel for if (points->rows > SAMPLE)
    for (int64_t r = 0; r < points->rows; r++) {
        float *point = cp_row(points, r);
        const double scale = 1 / sqrt(1 + squared_length(lens, point) * curvature(lens));
        for (int64_t d = 0; d < lens->dims; d++)
            point[d] = (float)(scale * lens->weight[d] * (point[d] - lens->centre[d]));
    }
}

void cp_undo_lens(const cp_lens *lens, cp_dense *points)
{
    for (int64_t r = 0; r < points->rows; r++) {
        float *point = cp_row(points, r);
        const double left = 1 - cp_dot(point, point, lens->dims) * curvature(lens);
        const double scale = 1 / sqrt(fmax(left, 1e-6));
        for (int64_t d = 0; d < lens->dims; d++)
            point[d] = (float)(lens->centre[d] + scale * point[d] / lens->weight[d]);
    }
}
