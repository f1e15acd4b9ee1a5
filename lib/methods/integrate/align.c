#include "integrate/align.h"

#include "base/fastmath.h"
#include "base/log.h"
#include "linalg/blas.h"
#include "linalg/kmeans.h"

#include <math.h>
#include <string.h>

enum {
    TILE = 512,
    CELLS_FOR_A_CENTRE = 30,
    SAMPLE_FOR_A_CENTRE = 100,
    KMEANS_ROUNDS = 6,
    SOFT_ROUNDS = 2
};

/* A match of this probability is corrected in full, and a lesser one in proportion. */
#define SURE_MATCH 0.8f

/* Some cells of one batch. */
typedef struct {
    int32_t batch;
    const int32_t *cell;
    int64_t count;
} tile;

typedef struct {
    const cp_dense *start, *guide; /* the values to correct, and the space that assigns the cells */
    const bool *matched;
    const cp_align_options *options;
    tile *tile;
    int64_t tiles;
    cp_dense current, centres;
    const float *mean; /* of the guide */
    /* For each batch and centre, a row: the weighted sum of the matched cells, their
     * weight, and how sure they are; later, the offset. */
    cp_dense local;
} alignment;

CP_VECTORISED static void to_directions(cp_dense *points, const float *mean)
{
    for (int64_t r = 0; r < points->rows; r++) {
        float *restrict row = cp_row(points, r);
        for (int64_t d = 0; mean && d < points->cols; d++)
            row[d] -= mean[d];
        const float scale = 1 / sqrtf(cp_dot(row, row, points->cols) + 1e-30f);
        for (int64_t d = 0; d < points->cols; d++)
            row[d] *= scale;
    }
}

/* Turns each row of cosines into weights that add up to 1. Negligible ones become 0, which
 * keeps subnormal numbers out of the products. */
CP_VECTORISED static void to_weights(cp_dense *cosine, float sharpness)
{
    for (int64_t r = 0; r < cosine->rows; r++) {
        float *restrict w = cp_row(cosine, r), best = -1, sum = 0;
#pragma omp simd reduction(max : best)
        for (int64_t c = 0; c < cosine->cols; c++)
            best = CP_MAX(best, w[c]);
#pragma omp simd reduction(+ : sum)
        for (int64_t c = 0; c < cosine->cols; c++) {
            const float exponent = sharpness * (w[c] - best), weight = cp_expf(exponent);
            w[c] = exponent > -25 ? weight : 0;
            sum += w[c];
        }
        const float scale = 1 / sum;
        for (int64_t c = 0; c < cosine->cols; c++)
            w[c] *= scale;
    }
}

static void weigh(const alignment *state, const cp_dense *directions, cp_dense *weight)
{
    cp_gemm(CP_ABT, 1, directions, &state->centres, 0, weight);
    to_weights(weight, (float)state->options->sharpness);
}

static void move_centres(cp_arena *arena, alignment *state, cp_random random)
{
    const int k = (int)state->centres.rows;
    const int64_t most = (int64_t)SAMPLE_FOR_A_CENTRE * CP_MAX(k, 100);
    cp_arena *scratch = cp_arena_new(arena);
    cp_dense sample = cp_sample_rows(scratch, state->guide, most, &random);
    sample = cp_dense_copy(scratch, &sample);
    to_directions(&sample, state->mean);
    if (!state->centres.value)
        state->centres = cp_kmeans(arena, &sample, k, KMEANS_ROUNDS, random).centres;
    to_directions(&state->centres, NULL);
    for (int step = 0; step < SOFT_ROUNDS; step++) {
        const cp_dense weight = {sample.rows, k, CP_RAW(scratch, float, sample.rows *k)};
#pragma omp parallel for schedule(dynamic) if (sample.rows > TILE)
        for (int64_t first = 0; first < sample.rows; first += TILE / 2) {
            const int64_t count = CP_MIN(TILE / 2, sample.rows - first);
            const cp_dense some = cp_row_range(&sample, first, count);
            cp_dense own = cp_row_range(&weight, first, count);
            weigh(state, &some, &own);
        }
        state->centres = cp_multiply(arena, CP_ATB, &weight, &sample);
        to_directions(&state->centres, NULL);
        cp_release(weight.value);
    }
    cp_arena_free(scratch);
}

static cp_dense weights_of(cp_arena *arena, const alignment *state, const tile *some)
{
    cp_dense direction = cp_dense_take(arena, state->guide, some->cell, some->count);
    cp_dense weight = cp_dense_new(arena, some->count, state->centres.rows);
    to_directions(&direction, state->mean);
    weigh(state, &direction, &weight);
    return weight;
}

static cp_dense local_of(const alignment *state, int64_t batch)
{
    return cp_row_range(&state->local, batch * state->centres.rows, state->centres.rows);
}

static void sum_matched_cells(alignment *state)
{
    const int64_t dims = state->start->cols;
    memset(state->local.value, 0, (size_t)(state->local.rows * state->local.cols) * sizeof(float));
#pragma omp parallel for schedule(dynamic) ordered
    for (int64_t t = 0; t < state->tiles; t++) {
        cp_arena *scratch = cp_arena_new(NULL);
        const tile *some = &state->tile[t];
        const cp_dense weight = weights_of(scratch, state, some),
                       local = local_of(state, some->batch);
        const cp_dense cells = cp_dense_new(scratch, some->count, local.cols);
        const float *probability = state->options->probability, *guide = state->options->weight;
        for (int64_t i = 0; i < some->count; i++)
            if (state->matched[some->cell[i]]) {
                const float *start = cp_row(state->start, some->cell[i]);
                float *own = cp_row(&cells, i), counts = guide ? guide[some->cell[i]] : 1;
                for (int64_t d = 0; d < dims; d++)
                    own[d] = counts * start[d];
                own[dims] = counts;
                own[dims + 1] =
                    counts * (probability ? fminf(probability[some->cell[i]] / SURE_MATCH, 1) : 1);
            }
        cp_dense part = cp_dense_new(scratch, local.rows, local.cols);
        cp_gemm(CP_ATB, 1, &weight, &cells, 0, &part);
#pragma omp ordered
        for (int64_t i = 0; i < part.rows * part.cols; i++)
            local.value[i] += part.value[i];
        cp_arena_free(scratch);
    }
}

/* A batch's offset at a centre is its mean there less the mean of all batches' means, each
 * trusted by its weight. */
static void find_offsets(cp_arena *arena, alignment *state, int32_t batches)
{
    const int64_t dims = state->start->cols, k = state->centres.rows;
    const double prior = state->options->shrinkage + 1e-9;
    double *target = CP_NEW(arena, double, dims + 1);
    for (int64_t c = 0; c < k; c++) {
        memset(target, 0, (size_t)(dims + 1) * sizeof *target);
        for (int64_t b = 0; b < (state->options->anchored ? 1 : batches); b++) {
            const float *sum = cp_row(&state->local, b * k + c);
            for (int64_t d = 0; d <= dims; d++)
                target[d] += sum[d] / (sum[dims] + prior);
        }
        /* An anchor with few cells at the centre is no target. */
        const double trust = state->options->anchored ? target[dims] : 1;
        for (int64_t b = 0; b < batches; b++) {
            float *sum = cp_row(&state->local, b * k + c);
            const double share = trust * sum[dims + 1] / fmax(sum[dims], 1e-30);
            for (int64_t d = 0; d < dims; d++)
                sum[d] =
                    (float)(share * (sum[d] - sum[dims] * target[d] / fmax(target[dims], 1e-30)) /
                            (sum[dims] + prior));
        }
    }
}

static void subtract_offsets(alignment *state)
{
#pragma omp parallel for schedule(dynamic)
    for (int64_t t = 0; t < state->tiles; t++) {
        const tile *some = &state->tile[t];
        if (state->options->anchored && some->batch == 0)
            continue;
        cp_arena *scratch = cp_arena_new(NULL);
        const cp_dense weight = weights_of(scratch, state, some),
                       offsets = local_of(state, some->batch);
        cp_dense offset = cp_dense_new(scratch, some->count, offsets.cols);
        cp_gemm(CP_AB, 1, &weight, &offsets, 0, &offset);
        for (int64_t i = 0; i < some->count; i++) {
            const float *start = cp_row(state->start, some->cell[i]);
            float *moved = cp_row(&state->current, some->cell[i]);
            for (int64_t d = 0; d < state->current.cols; d++)
                moved[d] = start[d] - cp_row(&offset, i)[d];
        }
        cp_arena_free(scratch);
    }
}

static void cut_tiles(cp_arena *arena, const cp_labels *batches, alignment *state)
{
    const cp_members members =
        cp_group_members(arena, batches->code, batches->count, batches->levels);
    state->tile = CP_NEW(arena, tile, batches->count / TILE + batches->levels);
    for (int32_t b = 0; b < batches->levels; b++)
        for (int64_t i = members.start[b]; i < members.start[b + 1]; i += TILE)
            state->tile[state->tiles++] =
                (tile){b, members.item + i, CP_MIN(TILE, members.start[b + 1] - i)};
}

/* With no guide, the corrected values guide the next round. */
static cp_dense correct(cp_arena *arena, const cp_dense *guide, const cp_dense *points,
                        const cp_labels *batches, const bool *matched,
                        const cp_align_options *options, cp_random random)
{
    const int64_t cells = points->rows, dims = points->cols;
    const int64_t k =
        CP_MIN(cells, CP_MAX(2, CP_MIN(options->centres, cells / CELLS_FOR_A_CENTRE)));
    const cp_dense current = cp_dense_copy(arena, points);
    if (batches->levels < 2 || !memchr(matched, 1, (size_t)cells))
        return current;

    cp_arena *scratch = cp_arena_new(arena);
    alignment state = {.start = points,
                       .guide = guide ? guide : &current,
                       .matched = matched,
                       .options = options,
                       .current = current,
                       .centres = {.rows = k},
                       .local = cp_dense_new(scratch, k * batches->levels, dims + 2)};
    cut_tiles(scratch, batches, &state);
    for (int round = 0; round < (guide ? 1 : options->rounds); round++) {
        state.mean = cp_group_means(scratch, state.guide, NULL, 1).value;
        move_centres(scratch, &state, random);
        sum_matched_cells(&state);
        find_offsets(scratch, &state, batches->levels);
        subtract_offsets(&state);
        cp_progress("aligning", round + 1, guide ? 1 : options->rounds);
    }
    cp_arena_free(scratch);
    return current;
}

cp_dense cp_align(cp_arena *arena, const cp_dense *points, const cp_labels *batches,
                  const bool *matched, const cp_align_options *options, cp_random random)
{
    return correct(arena, NULL, points, batches, matched, options, random);
}

cp_dense cp_remove_offsets(cp_arena *arena, const cp_dense *guide, const cp_dense *values,
                           const cp_labels *batches, const bool *matched,
                           const cp_align_options *options, cp_random random)
{
    return correct(arena, guide, values, batches, matched, options, random);
}
