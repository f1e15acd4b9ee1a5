#include "place/discriminant.h"

#include "base/fastmath.h"
#include "linalg/blas.h"
#include "linalg/pca.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { ROUNDS = 3 };
/* s is this many times a typical gene's variance within labels, to allow for batch effects. */
static const double slack = 2;
/* A group of this many new cells counts half in the shift. */
static const double telling_cells = 10;
/* Real cells are not normal, and the model is too sure. Log odds are divided by this. */
static const float temperature = 2;

typedef struct {
    cp_dense centres; /* less the mean of all cells */
    double *cells, all;
} label_means;

static label_means join_groups(cp_arena *arena, const cp_gene_space *space,
                               const cp_reference_groups *groups)
{
    const cp_labels *labels = &groups->labels;
    label_means m = {cp_dense_new(arena, labels->levels, space->genes),
                     CP_NEW(arena, double, labels->levels), 0};
    for (int64_t p = 0; p < labels->count; p++) {
        const int32_t k = labels->code[p];
        const double cells = groups->profiles.cells[p];
        m.all += cells;
        if (k < 0)
            continue;
        m.cells[k] += cells;
        float *centre = cp_row(&m.centres, k);
        for (int64_t g = 0; g < space->genes; g++)
            centre[g] += (float)(cells / m.cells[k]) *
                         (cp_row(&groups->mean, p)[g] - space->mean[g] - centre[g]);
    }
    return m;
}

/* The rows of F, over the shared genes. */
static cp_status within_factors(cp_arena *arena, const cp_gene_space *space, const label_means *m,
                                const bool *shared, cp_dense *out)
{
    const int64_t rank = space->factors.rows;
    cp_dense axes = cp_dense_copy(arena, &space->factors);
    cp_dense within = cp_dense_new(arena, rank, rank), turn;
    for (int64_t c = 0; c < rank; c++) {
        float *axis = cp_row(&axes, c);
        const float variance = cp_row(&within, c)[c] = cp_dot(axis, axis, axes.cols);
        for (int64_t g = 0; g < axes.cols; g++)
            axis[g] /= sqrtf(variance + 1e-30f);
    }
    const cp_dense between = cp_multiply(arena, CP_ABT, &m->centres, &axes);
    for (int64_t i = 0; i < between.rows * rank; i++)
        between.value[i] *= (float)sqrt(m->cells[i / rank] / m->all);
    cp_gemm(CP_ATB, -1, &between, &between, 1, &within);
    float *variance;
    CP_TRY(cp_eigen(arena, &within, rank, &variance, &turn));
    *out = cp_multiply(arena, CP_AB, &turn, &axes);
    for (int64_t c = 0; c < rank; c++)
        for (int64_t g = 0; g < axes.cols; g++)
            cp_row(out, c)[g] *= shared[g] ? sqrtf(fmaxf(0, variance[c])) : 0;
    return CP_OK;
}

/* Each row of `rows` times the inverse of S, by Woodbury's identity. Also gives the trace of
 * F'F times that inverse. */
static cp_status divide_by_covariance(cp_arena *arena, const cp_dense *factors, double s,
                                      const cp_dense *rows, cp_dense *out, double *trace)
{
    const cp_dense gram = cp_multiply(arena, CP_ABT, factors, factors);
    cp_dense turn;
    float *variance;
    CP_TRY(cp_eigen(arena, &gram, gram.rows, &variance, &turn));
    const cp_dense axes = cp_multiply(arena, CP_AB, &turn, factors);
    const cp_dense along = cp_multiply(arena, CP_ABT, rows, &axes);
    *trace = 0;
    for (int64_t c = 0; c < gram.rows; c++) {
        const double own = fmax(0, variance[c]);
        *trace += own / (own + s);
        for (int64_t r = 0; r < along.rows; r++)
            cp_row(&along, r)[c] /= (float)(own + s);
    }
    *out = cp_dense_copy(arena, rows);
    cp_gemm(CP_AB, (float)(-1 / s), &along, &axes, (float)(1 / s), out);
    return CP_OK;
}

typedef struct {
    double all, shared; /* the genes' variances within labels, summed */
    double typical;     /* their mean, weighted by themselves */
} gene_noise;

static gene_noise measure_noise(const cp_gene_space *space, const label_means *m,
                                const bool *shared)
{
    gene_noise noise = {1e-12, 1e-12, 0};
    double squares = 1e-18;
    for (int64_t g = 0; g < space->genes; g++) {
        double variance = space->variance[g];
        for (int64_t k = 0; k < m->centres.rows; k++)
            variance -= m->cells[k] / m->all * pow(cp_row(&m->centres, k)[g], 2);
        variance = fmax(0, variance);
        noise.all += variance;
        noise.shared += shared[g] ? variance : 0;
        squares += variance * variance;
    }
    noise.typical = squares / noise.all;
    return noise;
}

/* Rescales a centre as if its cells had only had the shared genes. Returns their variance about it,
 * which follows from their being of length 1. */
static double keep_shared(const bool *shared, const gene_noise *noise, float *centre, int64_t genes)
{
    double squared = 0, kept = 0;
    for (int64_t g = 0; g < genes; g++) {
        squared += centre[g] * centre[g];
        kept += shared[g] ? centre[g] * centre[g] : 0;
    }
    const double spread = fmax(0, 1 - squared);
    const double length = sqrt(kept + spread * noise->shared / noise->all + 1e-30);
    for (int64_t g = 0; g < genes; g++)
        centre[g] = shared[g] ? (float)(centre[g] / length) : 0;
    return spread;
}

cp_status cp_fit_discriminant(cp_arena *arena, const cp_gene_space *space,
                              const cp_reference_groups *groups, const bool *shared,
                              cp_discriminant *out)
{
    const int64_t genes = space->genes, count = groups->labels.count;
    const label_means m = join_groups(arena, space, groups);
    const gene_noise noise = measure_noise(space, &m, shared);
    cp_dense factors, weights;
    CP_TRY(within_factors(arena, space, &m, shared, &factors));

    float *mean = CP_COPY(arena, float, space->mean, genes);
    keep_shared(shared, &noise, mean, genes);
    *out = (cp_discriminant){&groups->labels, cp_dense_copy(arena, &groups->mean),
                             .offset = CP_RAW(arena, float, count)};
    const cp_dense apart = cp_dense_new(arena, count, genes);
    double *sampling = CP_RAW(arena, double, count);
    for (int64_t k = 0; k < count; k++) {
        const double spread = keep_shared(shared, &noise, cp_row(&out->centres, k), genes);
        const double cells = groups->profiles.cells[k];
        sampling[k] = cells > 1 ? spread / noise.all / (cells - 1) : 1;
        for (int64_t g = 0; g < genes; g++)
            cp_row(&apart, k)[g] = cp_row(&out->centres, k)[g] - mean[g];
    }
    const double s = slack * noise.typical;
    double cell_noise; /* the expected squared length, under S, of a cell's gap from its centre */
    CP_TRY(divide_by_covariance(arena, &factors, s, &apart, &weights, &cell_noise));
    cell_noise +=
        fmax(0, noise.shared - cp_dot(factors.value, factors.value, factors.rows * genes)) / s;
    for (int64_t k = 0; k < count; k++) {
        float *weight = cp_row(&weights, k);
        const double squared = cp_dot(weight, cp_row(&apart, k), genes) + 1e-30;
        const double kept = fmax(0.1, 1 - cell_noise * sampling[k] / squared);
        for (int64_t g = 0; g < genes; g++)
            weight[g] *= (float)kept;
        out->offset[k] = groups->labels.code[k] < 0
                             ? -INFINITY
                             : (float)(log(groups->profiles.cells[k]) - kept * kept * squared / 2) -
                                   cp_dot(weight, mean, genes);
    }
    out->unshifted = CP_COPY(arena, float, out->offset, count);
    out->weights = cp_dense_transpose(arena, &weights);
    return CP_OK;
}

CP_VECTORISED static void to_probabilities(const float *score, const float *offset, int64_t count,
                                           float heat, float *probability)
{
    float top = -INFINITY, sum = 0;
#pragma omp simd reduction(max : top)
    for (int64_t k = 0; k < count; k++) {
        probability[k] = (score[k] + offset[k]) / heat;
        top = CP_MAX(top, probability[k]);
    }
#pragma omp simd reduction(+ : sum)
    for (int64_t k = 0; k < count; k++) {
        probability[k] = cp_expf(CP_MAX(probability[k] - top, -40.0f));
        sum += probability[k];
    }
    for (int64_t k = 0; k < count; k++)
        probability[k] /= sum;
}

cp_status cp_score_cells(cp_arena *arena, const cp_discriminant *model, const cp_rows *cells,
                         cp_dense *out)
{
    const int64_t genes = cells->cols;
    const cp_scaling none = {CP_RAW(arena, float, genes), CP_RAW(arena, float, genes),
                             CP_NEW(arena, float, genes)};
    for (int64_t g = 0; g < genes; g++) {
        none.scale[g] = 1;
        none.ceiling[g] = FLT_MAX;
    }
    return cp_project(arena, cells, &none, &model->weights, out);
}

static void share_out(const cp_discriminant *model, const cp_dense *scores, const cp_dense *share)
{
#pragma omp parallel for if (scores->rows > 2000)
    for (int64_t i = 0; i < scores->rows; i++)
        to_probabilities(cp_row(scores, i), model->offset, scores->cols, 1, cp_row(share, i));
}

cp_dense cp_follow_shift(cp_arena *arena, cp_discriminant *model, const cp_dense *scores,
                         const float *known)
{
    const int64_t groups = scores->cols;
    const cp_dense share = cp_dense_new(arena, scores->rows, groups);
    cp_arena *scratch = cp_arena_new(arena);
    const cp_dense expected = cp_multiply(scratch, CP_AB, &model->centres, &model->weights);
    memcpy(model->offset, model->unshifted, (size_t)groups * sizeof *model->offset);
    share_out(model, scores, &share);
    for (int round = 0; round < ROUNDS; round++) {
        double *size = CP_NEW(scratch, double, groups), *gap = CP_NEW(scratch, double, groups);
        for (int64_t i = 0; i < scores->rows; i++)
            for (int64_t k = 0; k < groups; k++)
                size[k] += known[i] * cp_row(&share, i)[k];
        for (int64_t i = 0; i < scores->rows; i++) {
            double weight = 0;
            for (int64_t k = 0; k < groups; k++)
                weight += known[i] * cp_row(&share, i)[k] / (size[k] + telling_cells);
            for (int64_t k = 0; k < groups; k++)
                gap[k] += weight * cp_row(scores, i)[k];
        }
        double counted = 1;
        for (int64_t j = 0; j < groups; j++) {
            const double weight = size[j] / (size[j] + telling_cells);
            counted += weight;
            for (int64_t k = 0; k < groups; k++)
                gap[k] -= weight * cp_row(&expected, j)[k];
        }
        for (int64_t k = 0; k < groups; k++)
            model->offset[k] = model->unshifted[k] - (float)(gap[k] / counted);
        share_out(model, scores, &share);
    }
    cp_arena_free(scratch);
    return share;
}

void cp_classify(cp_arena *arena, const cp_discriminant *model, const cp_dense *scores,
                 int32_t *label, double *probability)
{
    const cp_labels *labels = model->labels;
    float *share = CP_RAW(arena, float, labels->count + labels->levels),
          *total = share + labels->count;
    for (int64_t i = 0; i < scores->rows; i++) {
        to_probabilities(cp_row(scores, i), model->offset, labels->count, temperature, share);
        memset(total, 0, (size_t)labels->levels * sizeof *total);
        for (int64_t k = 0; k < labels->count; k++)
            if (labels->code[k] >= 0)
                total[labels->code[k]] += share[k];
        label[i] = 0;
        for (int32_t level = 1; level < labels->levels; level++)
            label[i] = total[level] > total[label[i]] ? level : label[i];
        probability[i] = fmin(1, total[label[i]]);
    }
    cp_release(share);
}
