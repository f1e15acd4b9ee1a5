#include "linalg/signal.h"

#include <math.h>

enum { LATE_COMPONENT = 60 };

double cp_noise_variance(const cp_pca_result *pca)
{
    const int64_t count = CP_MIN(pca->scores.cols, LATE_COMPONENT);
    const double cells = (double)pca->scores.rows, features = (double)pca->loadings.rows;
    double rest = pca->total_variance;
    for (int64_t c = 0; c < count; c++)
        rest -= pca->variance[c];
    /* Marchenko and Pastur's upper edge. Genes differ in their noise, so real data pass it. */
    const double unequal_noise = 3, root = 1 + sqrt(features / cells);
    const double edge = fmax(rest, 0) / fmax(features - (double)count, 1) * root * root;
    return fmin(pca->variance[count - 1], unequal_noise * edge);
}

double *cp_signal_shares(cp_arena *arena, const double *variance, int64_t count, double noise,
                         double least)
{
    double *share = CP_NEW(arena, double, count);
    for (int64_t c = 0; c < count; c++)
        share[c] = variance[c] > noise ? fmax(least, 1 - noise / variance[c]) : least;
    return share;
}

void cp_weigh_by_signal(cp_dense *points, const double *share)
{
    float *weight = CP_NEW(NULL, float, points->cols);
    for (int64_t c = 0; c < points->cols; c++)
        weight[c] = (float)sqrt(share[c]);
    for (int64_t r = 0; r < points->rows; r++)
        for (int64_t c = 0; c < points->cols; c++)
            cp_row(points, r)[c] *= weight[c];
    cp_release(weight);
}
