/* The default correction. See correction.h. */
#include "integrate/correction.h"

#include "expression/lsi.h"
#include "integrate/depth.h"
#include "linalg/blas.h"
#include "linalg/signal.h"

#include <math.h>
#include <string.h>

enum { SHIFT_STEPS = 24 };

/* The cells in their principal components, and what is known of the batches there. */
typedef struct {
    cp_pca_result pca;
    double noise;
    cp_dense batch_mean, shift; /* a row for each batch */
    double *batch_cells;
} space;

static cp_dense first_columns(cp_arena *arena, const cp_dense *matrix, int64_t count)
{
    const cp_dense part = cp_dense_new(arena, matrix->rows, CP_MIN(count, matrix->cols));
    for (int64_t r = 0; r < part.rows; r++)
        memcpy(cp_row(&part, r), cp_row(matrix, r), (size_t)part.cols * sizeof(float));
    return part;
}

/* Z'Z with each batch's mean moved to where `moved` puts it; with NULL, to the origin. */
static cp_dense scatter_of_cells(cp_arena *arena, const space *all, const cp_dense *moved)
{
    const int64_t dims = all->batch_mean.cols, batches = all->batch_mean.rows;
    const double cells = (double)all->pca.scores.rows;
    double *centre = CP_NEW(arena, double, dims);
    for (int64_t i = 0; moved && i < batches * dims; i++)
        centre[i % dims] += all->batch_cells[i / dims] / cells * moved->value[i];
    const cp_dense old = cp_dense_new(arena, batches, dims),
                   fresh = cp_dense_new(arena, batches, dims);
    for (int64_t i = 0; i < batches * dims; i++) {
        const double root = sqrt(all->batch_cells[i / dims]);
        old.value[i] = (float)(root * all->batch_mean.value[i]);
        fresh.value[i] = moved ? (float)(root * (moved->value[i] - centre[i % dims])) : 0;
    }
    cp_dense scatter = cp_dense_new(arena, dims, dims);
    for (int64_t d = 0; d < dims; d++)
        cp_row(&scatter, d)[d] = (float)(all->pca.variance[d] * (cells - 1));
    cp_gemm(CP_ATB, -1, &old, &old, 1, &scatter);
    cp_gemm(CP_ATB, 1, &fresh, &fresh, 1, &scatter);
    return scatter;
}

/* Each centre becomes its batch's shift, plus the rest damped along the directions in which
 * cells vary within batches. A gap along those is more likely a difference in the make-up of the
 * two clusters than a batch effect. */
static cp_status discount_biology(cp_arena *arena, const space *all, const cp_matching *matching,
                                  double caution, cp_dense *centres)
{
    const int64_t dims = centres->cols;
    const cp_dense within = scatter_of_cells(arena, all, NULL);
    const double noise = all->noise * (double)(all->pca.scores.rows - 1);
    float *scatter;
    cp_dense axes;
    CP_TRY(cp_eigen(arena, &within, dims, &scatter, &axes));
    const cp_dense rest = cp_dense_new(arena, centres->rows, dims);
    for (int64_t i = 0; i < centres->rows * dims; i++)
        rest.value[i] =
            centres->value[i] - cp_row(&all->shift, matching->cluster[i / dims].batch)[i % dims];
    const cp_dense along = cp_multiply(arena, CP_ABT, &rest, &axes);
    for (int64_t i = 0; i < centres->rows * dims; i++) {
        const double biology = caution * fmax(0, scatter[i % dims] - noise);
        along.value[i] *= noise > 0 ? (float)(biology / (biology + noise)) : 0;
    }
    cp_gemm(CP_AB, -1, &along, &axes, 1, centres);
    return CP_OK;
}

static float *match_weights(cp_arena *arena, const cp_matching *matching)
{
    const int32_t *degree = cp_match_degrees(arena, matching);
    float *weight = CP_RAW(arena, float, matching->matches);
    for (int64_t m = 0; m < matching->matches; m++) {
        const int32_t a = matching->match[m].a, b = matching->match[m].b;
        weight[m] = matching->match[m].probability *
                    fminf((float)matching->cluster[a].cells / (float)degree[a],
                          (float)matching->cluster[b].cells / (float)degree[b]);
    }
    return weight;
}

/* L C, with C the centres and L the Laplacian of the weighted matches. So sum(w g g') = C' L C. */
CP_VECTORISED static cp_dense pulls_on(cp_arena *arena, const cp_dense *centres,
                                       const cp_matching *matching, const float *weight)
{
    const cp_dense pulls = cp_dense_new(arena, centres->rows, centres->cols);
    for (int64_t m = 0; m < matching->matches; m++) {
        const int32_t a = matching->match[m].a, b = matching->match[m].b;
        for (int64_t d = 0; d < centres->cols; d++) {
            const float pull = weight[m] * (cp_row(centres, a)[d] - cp_row(centres, b)[d]);
            cp_row(&pulls, a)[d] += pull;
            cp_row(&pulls, b)[d] -= pull;
        }
    }
    return pulls;
}

/* The shift of each batch that leaves the least sum(w g'g). In each step, every batch moves half
 * way to meet its partners. One with no match stays. */
static cp_dense batch_shifts(cp_arena *arena, const cp_dense *centres, const cp_matching *matching,
                             const float *weight)
{
    const int64_t dims = centres->cols;
    const cp_batch_cluster *cluster = matching->cluster;
    const cp_dense shift = cp_dense_new(arena, matching->batches.count, dims);
    const cp_dense moved = cp_dense_copy(arena, centres);
    float *total = CP_NEW(arena, float, shift.rows);
    for (int64_t m = 0; m < matching->matches; m++) {
        total[cluster[matching->match[m].a].batch] += weight[m];
        total[cluster[matching->match[m].b].batch] += weight[m];
    }
    for (int step = 0; step < SHIFT_STEPS; step++) {
        const cp_dense pulls = pulls_on(arena, &moved, matching, weight);
        for (int64_t c = 0; c < moved.rows; c++)
            for (int64_t d = 0; total[cluster[c].batch] > 0 && d < dims; d++)
                cp_row(&shift, cluster[c].batch)[d] +=
                    cp_row(&pulls, c)[d] / (2 * total[cluster[c].batch]);
        for (int64_t c = 0; c < moved.rows; c++)
            for (int64_t d = 0; d < dims; d++)
                cp_row(&moved, c)[d] = cp_row(centres, c)[d] - cp_row(&shift, cluster[c].batch)[d];
        cp_release(pulls.value);
    }
    return shift;
}

static cp_status solve(cp_arena *arena, space *all, const cp_correction_input *input,
                       const cp_correction_options *options, const cp_matching *matching,
                       cp_correction *out)
{
    const cp_dense *z = &all->pca.scores;
    cp_dense centres = cp_group_means(arena, z, input->cluster, (int32_t)matching->clusters);
    const cp_dense cores = cp_group_means(arena, z, input->core, (int32_t)matching->clusters);
    for (int64_t i = 0; i < centres.rows * centres.cols; i++)
        centres.value[i] = (centres.value[i] + cores.value[i]) / 2;
    const float *weight = match_weights(arena, matching);
    all->shift = batch_shifts(arena, &centres, matching, weight);
    CP_TRY(discount_biology(arena, all, matching, options->caution, &centres));

    const cp_dense moved = cp_dense_new(arena, all->shift.rows, z->cols);
    for (int64_t i = 0; i < moved.rows * moved.cols; i++)
        moved.value[i] =
            all->batch_mean.value[i] - (options->strength > 0 ? all->shift.value[i] : 0);
    const cp_dense total = scatter_of_cells(arena, all, &moved);
    const cp_dense pulls = pulls_on(arena, &centres, matching, weight);
    const cp_dense technical = cp_multiply(arena, CP_ATB, &centres, &pulls);
    if (input->size) {
        const cp_dense depth =
            cp_depth_scatter(arena, z, input->size, input->cluster, (int32_t)matching->clusters);
        for (int64_t i = 0; i < depth.rows * depth.cols; i++)
            technical.value[i] += (float)options->depth * depth.value[i];
    }
    CP_TRY(cp_solve_correction(arena, &total, &technical, options->strength, options->dimensions,
                               false, out));
    out->signal = cp_signal_shares(arena, out->variation, out->vectors.cols,
                                   all->noise * (double)(z->rows - 1), CP_LEAST_SIGNAL);
    return CP_OK;
}

cp_status cp_correct_gaps(cp_arena *arena, const cp_correction_input *input,
                          const cp_correction_options *options, const cp_matching *matching,
                          cp_correction *out)
{
    const int32_t batches = (int32_t)matching->batches.count;
    space all = {.batch_cells = CP_NEW(arena, double, batches)};
    CP_TRY((options->lsi ? cp_lsi : cp_pca)(arena, input->values, &options->pca, input->random,
                                            &all.pca));
    const cp_dense *z = &all.pca.scores;
    all.noise = cp_noise_variance(&all.pca);
    all.batch_mean = cp_group_means(arena, z, input->batch, batches);
    for (int64_t i = 0; i < z->rows; i++)
        all.batch_cells[input->batch[i]]++;

    *out = (cp_correction){.scaling = all.pca.scaling, .total_variance = all.pca.total_variance};
    const cp_matching best = cp_best_matches(arena, matching);
    CP_TRY(solve(arena, &all, input, options, &best, out));
    out->embedding = cp_multiply(arena, CP_AB, z, &out->vectors);
    out->vectors = cp_multiply(arena, CP_AB, &all.pca.loadings, &out->vectors);
    out->uncorrected = first_columns(arena, z, options->dimensions);
    cp_release(z->value);
    return CP_OK;
}
