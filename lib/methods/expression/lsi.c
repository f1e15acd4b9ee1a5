#include "expression/lsi.h"

#include "linalg/moments.h"

#include <float.h>
#include <math.h>

/* A direction that keeps less than this share of its squared length is rounding error. */
#define LEAST_NEW_SHARE 1e-6f

/* Makes the rows orthonormal, and drops each from the first that adds no direction. */
static void make_orthonormal(cp_dense *rows)
{
    for (int64_t r = 0; r < rows->rows; r++) {
        const cp_dense own = cp_row_range(rows, r, 1);
        const float before = cp_dot(own.value, own.value, own.cols);
        for (int64_t earlier = 0; earlier < r; earlier++)
            cp_remove_direction(&own, cp_row(rows, earlier), 1);
        const float left = cp_dot(own.value, own.value, own.cols);
        if (!(left > LEAST_NEW_SHARE * before)) {
            rows->rows = r;
            return;
        }
        for (int64_t c = 0; c < own.cols; c++)
            own.value[c] /= sqrtf(left);
    }
}

cp_status cp_lsi(cp_arena *arena, const cp_rows *values, const cp_pca_options *options,
                 cp_random random, cp_pca_result *out)
{
    const int64_t peaks = values->cols;
    double *mean, *variance, *open;
    CP_TRY(cp_column_moments(arena, values, &mean, &variance));
    CP_TRY(cp_column_entries(arena, values, &open));
    const cp_scaling idf = {CP_NEW(arena, float, peaks), CP_NEW(arena, float, peaks), NULL};
    cp_dense depth = cp_dense_new(arena, 2, peaks);
    for (int64_t i = 0; i < peaks; i++) {
        idf.ceiling[i] = FLT_MAX;
        if (variance[i] > 0) {
            const double share = open[i] / (double)values->rows;
            idf.scale[i] = (float)log1p(1 / share);
            cp_row(&depth, 0)[i] = (float)(idf.scale[i] * mean[i]);
            cp_row(&depth, 1)[i] = (float)(idf.scale[i] * mean[i] * share);
        }
    }
    make_orthonormal(&depth);

    const cp_pca_options unscaled = {.components = options->components, .effort = options->effort};
    CP_TRY(
        cp_pca_avoiding(arena, cp_scale_rows(arena, values, &idf), &unscaled, &depth, random, out));
    for (int64_t i = 0; i < peaks; i++)
        out->scaling.scale[i] *= idf.scale[i];
    return CP_OK;
}
