#include "compare/signature.h"

#include "base/fastmath.h"
#include "compare/pseudobulk.h"

#include <math.h>

/* A smaller rise in a log value is taken for noise. */
#define LEAST_RISE 0.25
/* Every signature also has one feature raised by this much. So two that hardly leave the baseline
 * are alike, and neither is like one that does. */
#define COMMON_RISE 1.5

/* The log values of the cluster's cells on one side, taken together. */
CP_VECTORISED static void fill_profile(cp_arena *arena, const cp_study *study,
                                       const cp_contrast *contrast, int32_t cluster, int side,
                                       float *profile)
{
    const int64_t features = study->values->cols;
    double *sums = CP_NEW(arena, double, features);
    const double cells = cp_add_side(&study->sums, cluster, contrast->side, side, sums);
    const double total = fmax(cp_total(sums, features), 1);
    const double scale = study->counts ? 1e4 / total : 1 / fmax(cells, 1);
    const bool counts = study->counts;
    for (int64_t f = 0; f < features; f++) {
        const float mean = (float)(scale * sums[f]);
        profile[f] = counts ? cp_logf(1 + fabsf(mean)) : mean;
    }
    cp_release(sums);
}

cp_dense cp_signatures(cp_arena *arena, const cp_study *study, const cp_contrast *contrast,
                       int side, const double *anchorage)
{
    const int64_t features = study->values->cols;
    const cp_dense signatures = cp_dense_new(arena, study->clusters.levels, features + 1);
    double *baseline = CP_NEW(arena, double, features), weight = 0;
    for (int32_t k = 0; k < signatures.rows; k++) {
        float *row = cp_row(&signatures, k);
        fill_profile(arena, study, contrast, k, side, row);
        weight += anchorage[k];
        for (int64_t f = 0; f < features; f++)
            baseline[f] += row[f] * anchorage[k];
    }
    for (int32_t k = 0; k < signatures.rows; k++) {
        float *row = cp_row(&signatures, k);
        for (int64_t f = 0; f < features; f++)
            row[f] = (float)CP_MAX(row[f] - baseline[f] / weight - LEAST_RISE, 0);
        row[features] = COMMON_RISE;
        const float length = sqrtf(cp_dot(row, row, signatures.cols));
        for (int64_t f = 0; f < signatures.cols; f++)
            row[f] /= length;
    }
    return signatures;
}
