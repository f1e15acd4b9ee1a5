#include "integrate/spread.h"

#include "base/order.h"

#include <math.h>

/* Of column d, weighted by the batches' cells. */
static double geometric_mean(const double *variance, int64_t cols, int64_t d, const double *cells,
                             int32_t batches)
{
    double logs = 0, total = 1e-30;
    for (int64_t b = 0; b < batches; b++)
        if (variance[b * cols + d] > 0) {
            logs += cells[b] * log(variance[b * cols + d]);
            total += cells[b];
        }
    return exp(logs / total);
}

void cp_share_spread(cp_arena *arena, const cp_dense *points, const cp_labels *batches,
                     const cp_labels *clusters, const bool *matched)
{
    cp_arena *scratch = cp_arena_new(arena);
    const int64_t dims = points->cols, cols = dims + 1; /* the last column is the noise */
    const cp_dense mean = cp_group_means(scratch, points, clusters->code, clusters->levels);
    double *variance = CP_NEW(scratch, double, cols * batches->levels);
    double *freedom = CP_NEW(scratch, double, batches->levels);
    for (int64_t i = 0; i < points->rows; i++) {
        if (!matched[i] || clusters->code[i] < 0)
            continue;
        const float *point = cp_row(points, i), *centre = cp_row(&mean, clusters->code[i]);
        for (int64_t d = 0; d < dims; d++)
            variance[batches->code[i] * cols + d] +=
                (point[d] - centre[d]) * (point[d] - centre[d]);
        freedom[batches->code[i]] += 1 - 1 / (double)clusters->size[clusters->code[i]];
    }
    for (int64_t b = 0; b < batches->levels; b++) {
        double *own = variance + b * cols;
        for (int64_t d = 0; d < dims; d++)
            own[d] /= fmax(freedom[b], 1);
        own[dims] = cp_quantile(CP_COPY(scratch, double, own, dims), dims, 0.5);
    }

    const cp_dense stretch = cp_dense_new(scratch, batches->levels, dims);
    const double noise = geometric_mean(variance, cols, dims, freedom, batches->levels);
    for (int64_t d = 0; d < dims; d++) {
        const double common = geometric_mean(variance, cols, d, freedom, batches->levels);
        for (int64_t b = 0; b < batches->levels; b++) {
            const double own = variance[b * cols + d],
                         most = 2 * (noise - variance[b * cols + dims]);
            const double change = fmin(fmax(common - own, fmin(most, 0)), fmax(most, 0));
            cp_row(&stretch, b)[d] = own > 0 ? (float)sqrt(1 + change / own) - 1 : 0;
        }
    }
#pragma omp parallel for if (points->rows > 20000)
    for (int64_t i = 0; i < points->rows; i++) {
        if (!matched[i] || clusters->code[i] < 0)
            continue;
        const float *centre = cp_row(&mean, clusters->code[i]);
        float *point = cp_row(points, i);
        for (int64_t d = 0; d < dims; d++)
            point[d] += cp_row(&stretch, batches->code[i])[d] * (point[d] - centre[d]);
    }
    cp_arena_free(scratch);
}
