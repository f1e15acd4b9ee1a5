/* The default correction. See correction.h. */
#include "integrate/correction.h"

#include "integrate/rematch.h"
#include "linalg/blas.h"

#include <math.h>
#include <string.h>

/* sum(w g g') = C' L C, with C the centres and L the Laplacian of the weighted matches. */
static cp_dense technical_scatter(cp_arena *arena, const cp_dense *centres,
                                  const cp_matching *matching)
{
    const int32_t *degree = cp_match_degrees(arena, matching);
    const cp_dense pulls = cp_dense_new(arena, centres->rows, centres->cols);
    for (int64_t m = 0; m < matching->matches; m++) {
        const int32_t a = matching->match[m].a, b = matching->match[m].b;
        const float weight = (float)CP_MIN(matching->cluster[a].cells, matching->cluster[b].cells) /
                             (float)CP_MAX(degree[a], degree[b]);
        for (int64_t d = 0; d < centres->cols; d++) {
            const float pull = weight * (cp_row(centres, a)[d] - cp_row(centres, b)[d]);
            cp_row(&pulls, a)[d] += pull;
            cp_row(&pulls, b)[d] -= pull;
        }
    }
    return cp_multiply(arena, CP_ATB, centres, &pulls);
}

static cp_dense first_columns(cp_arena *arena, const cp_dense *matrix, int64_t count)
{
    const cp_dense part = cp_dense_new(arena, matrix->rows, CP_MIN(count, matrix->cols));
    for (int64_t r = 0; r < part.rows; r++)
        memcpy(cp_row(&part, r), cp_row(matrix, r), (size_t)part.cols * sizeof(float));
    return part;
}

cp_status cp_correct_gaps(cp_arena *arena, const cp_correction_input *input,
                          const cp_correction_options *options, cp_matching *matching,
                          cp_correction *out)
{
    cp_pca_result pca;
    CP_TRY(cp_pca(arena, input->values, &options->pca, input->random, &pca));
    const cp_dense *z = &pca.scores, total = cp_dense_new(arena, z->cols, z->cols);
    for (int64_t d = 0; d < z->cols; d++)
        cp_row(&total, d)[d] = (float)(pca.variance[d] * (double)(z->rows - 1));
    const cp_dense centres = cp_group_means(arena, z, input->core, (int32_t)matching->clusters);

    *out = (cp_correction){.scaling = pca.scaling, .total_variance = pca.total_variance};
    for (int round = 0; round < 1 + options->rematch; round++) {
        if (round > 0) {
            cp_rematch(arena, &out->embedding, input->cluster, matching);
            cp_release(out->embedding.value);
        }
        const cp_dense technical = technical_scatter(arena, &centres, matching);
        CP_TRY(cp_solve_correction(arena, &total, &technical, options->strength,
                                   options->dimensions, false, out));
        out->embedding = cp_multiply(arena, CP_AB, z, &out->vectors);
    }
    out->vectors = cp_multiply(arena, CP_AB, &pca.loadings, &out->vectors);
    out->uncorrected = first_columns(arena, z, options->dimensions);
    cp_release(pca.scores.value);
    return CP_OK;
}
