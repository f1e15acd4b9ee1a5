/* The default correction. See correction.h. */
#include "integrate/correction.h"

#include "expression/lsi.h"
#include "integrate/depth.h"
#include "integrate/overlap.h"
#include "linalg/blas.h"
#include "linalg/signal.h"

#include <math.h>
#include <string.h>

enum { SHIFT_STEPS = 24 };

/* The cells in their principal components, and what is known of the batches there. */
typedef struct {
    cp_pca_result pca;
    double noise;
    cp_dense gram;              /* Z'Z: not diagonal, if the components come from a sample */
    cp_dense batch_mean, shift; /* a row for each batch */
    double *batch_cells;
} space;

/* In place. */
static cp_dense keep_first_columns(const cp_dense *matrix, int64_t count)
{
    cp_dense part = {matrix->rows, CP_MIN(count, matrix->cols), matrix->value};
    for (int64_t r = 0; r < part.rows; r++)
        memmove(cp_row(&part, r), cp_row(matrix, r), (size_t)part.cols * sizeof(float));
    part.value = cp_resize(NULL, part.value, part.rows * part.cols, sizeof(float));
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
    cp_dense scatter = cp_dense_copy(arena, &all->gram);
    cp_gemm(CP_ATB, -1, &old, &old, 1, &scatter);
    cp_gemm(CP_ATB, 1, &fresh, &fresh, 1, &scatter);
    return scatter;
}

/* A row for each match. */
typedef struct {
    cp_dense gap;
    float *weight;
    int32_t (*batch)[2];
} gaps;

/* A cluster with several partners in one batch is compared with their mean, since the gaps to each
 * would differ by biology. The matches are sorted, so those of two batches lie together. */
static gaps measure_gaps(cp_arena *arena, const cp_dense *centres, const cp_matching *matching)
{
    const int64_t count = matching->matches, dims = centres->cols;
    const cp_batch_cluster *cluster = matching->cluster;
    const int32_t *degree = cp_match_degrees(arena, matching);
    const gaps all = {cp_dense_new(arena, count, dims), CP_RAW(arena, float, count),
                      cp_alloc(arena, count, sizeof *all.batch)};
    for (int64_t m = 0; m < count; m++) {
        const int32_t a = matching->match[m].a, b = matching->match[m].b;
        all.batch[m][0] = cluster[a].batch;
        all.batch[m][1] = cluster[b].batch;
        all.weight[m] =
            matching->match[m].probability * fminf((float)cluster[a].cells / (float)degree[a],
                                                   (float)cluster[b].cells / (float)degree[b]);
    }
    /* For each cluster: the weighted sum of its partners' centres, and then their weight. */
    const cp_dense partners = cp_dense_new(arena, centres->rows, dims + 1);
    for (int64_t first = 0, end; first < count; first = end) {
        end = cp_end_of_batch_pair(matching, first);
        for (const cp_match *m = matching->match + first; m < matching->match + end; m++)
            for (int s = 0; s < 2; s++) {
                const int32_t other = s ? m->a : m->b;
                const float weight = m->probability * (float)cluster[other].cells;
                float *sum = cp_row(&partners, s ? m->b : m->a);
                for (int64_t d = 0; d <= dims; d++)
                    sum[d] += weight * (d < dims ? cp_row(centres, other)[d] : 1);
            }
        for (int64_t m = first; m < end; m++) {
            const float *a = cp_row(&partners, matching->match[m].b);
            const float *b = cp_row(&partners, matching->match[m].a);
            for (int64_t d = 0; d < dims; d++)
                cp_row(&all.gap, m)[d] = a[d] / a[dims] - b[d] / b[dims];
        }
        for (const cp_match *m = matching->match + first; m < matching->match + end; m++)
            for (int64_t d = 0; d <= dims; d++)
                cp_row(&partners, m->a)[d] = cp_row(&partners, m->b)[d] = 0;
    }
    return all;
}

/* What the batches' shifts leave of gap m. */
CP_INLINE float rest_of(const gaps *all, const cp_dense *shift, int64_t m, int64_t d)
{
    return cp_row(&all->gap, m)[d] - cp_row(shift, all->batch[m][0])[d] +
           cp_row(shift, all->batch[m][1])[d];
}

/* The shifts that leave the least sum(w g'g). In each step, every batch moves half way to meet its
 * partners. One with no match stays. */
CP_VECTORISED static cp_dense batch_shifts(cp_arena *arena, const gaps *all, int64_t batches)
{
    const cp_dense shift = cp_dense_new(arena, batches, all->gap.cols);
    float *total = CP_NEW(arena, float, batches);
    for (int64_t m = 0; m < 2 * all->gap.rows; m++)
        total[all->batch[m / 2][m % 2]] += 2 * all->weight[m / 2];
    for (int step = 0; step < SHIFT_STEPS; step++) {
        const cp_dense old = cp_dense_copy(arena, &shift);
        for (int64_t m = 0; m < all->gap.rows; m++)
            for (int s = 0; s < 2; s++) {
                const float share = (s ? -1.f : 1.f) * all->weight[m] / total[all->batch[m][s]];
                float *restrict own = cp_row(&shift, all->batch[m][s]);
                for (int64_t d = 0; d < shift.cols; d++)
                    own[d] += share * rest_of(all, &old, m, d);
            }
        cp_release(old.value);
    }
    return shift;
}

/* The axes of the variation within batches, and its scatter along each, over that of noise. */
typedef struct {
    cp_dense axes;
    float *excess;
} variation;

static cp_status find_variation(cp_arena *arena, const space *all, variation *out)
{
    const cp_dense within = scatter_of_cells(arena, all, NULL);
    const double noise = all->noise * (double)(all->pca.scores.rows - 1);
    CP_TRY(cp_eigen(arena, &within, within.rows, &out->excess, &out->axes));
    for (int64_t d = 0; d < within.rows; d++)
        out->excess[d] = noise > 0 ? (float)fmax(0, out->excess[d] / noise - 1) : 0;
    return CP_OK;
}

/* Takes from each gap as much of its row of `suspect` as lies along that variation. There a gap is
 * more likely a difference in the make-up of the two clusters than a batch effect. */
static void discount(cp_arena *arena, const variation *within, const cp_dense *suspect,
                     double caution, cp_dense *gap)
{
    const cp_dense along = cp_multiply(arena, CP_ABT, suspect, &within->axes);
    for (int64_t i = 0; i < along.rows * along.cols; i++) {
        const double biology = caution * within->excess[i % along.cols];
        along.value[i] *= (float)(biology / (biology + 1));
    }
    cp_gemm(CP_AB, -1, &along, &within->axes, 1, gap);
}

/* Sets the shifts, and adds sum(w g g') to `out`. A gap is discounted twice: in what it has beyond
 * the gap between the parts that overlap, and in what the shifts leave of it. */
static cp_status scatter_of_gaps(cp_arena *arena, space *all, gaps *found, const cp_dense *overlap,
                                 double caution, cp_dense *out)
{
    cp_dense *gap = &found->gap;
    const int64_t dims = gap->cols;
    const cp_dense suspect = cp_dense_new(arena, gap->rows, dims);
    variation within;
    CP_TRY(find_variation(arena, all, &within));
    for (int64_t i = 0; i < gap->rows * dims; i++)
        suspect.value[i] = gap->value[i] - overlap->value[i];
    discount(arena, &within, &suspect, 1, gap);
    all->shift = batch_shifts(arena, found, all->batch_mean.rows);
    for (int64_t i = 0; i < gap->rows * dims; i++)
        suspect.value[i] = rest_of(found, &all->shift, i / dims, i % dims);
    discount(arena, &within, &suspect, caution, gap);
    for (int64_t i = 0; i < gap->rows * dims; i++)
        gap->value[i] *= sqrtf(found->weight[i / dims]);
    cp_gemm(CP_ATB, 1, gap, gap, 1, out);
    return CP_OK;
}

/* For each cell. Takes the shifts from the gaps. */
static cp_dense weigh_guides(cp_arena *arena, const space *all, const cp_correction_input *input,
                             const cp_matching *matching, const cp_dense *means, gaps *found)
{
    const cp_dense weight = cp_dense_new(arena, all->pca.scores.rows, 1);
    for (int64_t i = 0; i < found->gap.rows * means->cols; i++)
        found->gap.value[i] = rest_of(found, &all->shift, i / means->cols, i % means->cols);
    const float *depth = NULL;
    if (input->size) {
        const cp_dense size = {weight.rows, 1, CP_COPY(arena, float, input->size, weight.rows)};
        depth = cp_group_means(arena, &size, input->cluster, (int32_t)means->rows).value;
    }
    const float *own = cp_guide_weights(arena, means, &found->gap, depth, all->noise, matching);
    for (int64_t i = 0; i < weight.rows; i++)
        weight.value[i] = input->cluster[i] < 0 ? 0 : own[input->cluster[i]];
    return weight;
}

static cp_status solve(cp_arena *arena, space *all, const cp_correction_input *input,
                       const cp_correction_options *options, const cp_matching *matching,
                       cp_correction *out)
{
    const cp_dense *z = &all->pca.scores;
    const cp_dense means = cp_group_means(arena, z, input->cluster, (int32_t)matching->clusters);
    const cp_dense centres = cp_group_means(arena, z, input->core, (int32_t)matching->clusters);
    for (int64_t i = 0; i < centres.rows * centres.cols; i++)
        centres.value[i] = (centres.value[i] + means.value[i]) / 2;
    gaps found = measure_gaps(arena, &centres, matching);
    const cp_dense overlap = cp_overlap_gaps(arena, z, input->cluster, matching, input->random);
    cp_dense technical = cp_dense_new(arena, z->cols, z->cols);
    all->shift = cp_dense_new(arena, matching->batches.count, z->cols);
    if (matching->matches)
        CP_TRY(scatter_of_gaps(arena, all, &found, &overlap, options->caution, &technical));
    found.gap = overlap;
    out->guide_weight = weigh_guides(arena, all, input, matching, &means, &found);

    const cp_dense moved = cp_dense_new(arena, all->shift.rows, z->cols);
    for (int64_t i = 0; i < moved.rows * moved.cols; i++)
        moved.value[i] =
            all->batch_mean.value[i] - (options->strength > 0 ? all->shift.value[i] : 0);
    const cp_dense total = scatter_of_cells(arena, all, &moved);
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
    all.gram = cp_multiply(arena, CP_ATB, z, z);
    all.batch_mean = cp_group_means(arena, z, input->batch, batches);
    for (int64_t i = 0; i < z->rows; i++)
        all.batch_cells[input->batch[i]]++;

    *out = (cp_correction){.scaling = all.pca.scaling, .total_variance = all.pca.total_variance};
    CP_TRY(solve(arena, &all, input, options, matching, out));
    out->embedding = cp_multiply(arena, CP_AB, z, &out->vectors);
    out->vectors = cp_multiply(arena, CP_AB, &all.pca.loadings, &out->vectors);
    out->uncorrected = keep_first_columns(z, options->dimensions);
    return CP_OK;
}
