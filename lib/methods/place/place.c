#include "place/place.h"

#include "base/order.h"
#include "graph/knn.h"
#include "linalg/blas.h"
#include "linalg/kmeans.h"
#include "place/pieces.h"

#include <math.h>
#include <string.h>

enum { MOST_ANCHORS = 30000, NEAR_A_PIECE = 15, ROUNDS = 8, MEDIAN_STEPS = 5 };

/* A batch whose median cell fits worse than this is measured against this instead. */
#define LEAST_USUAL_FIT 0.3
/* At this ratio of effect to width, half of each local offset is removed. */
#define TELLING_EFFECT 0.15

/* Every matrix but `seen` is in the space of the vectors, before the rescaling. */
typedef struct {
    const cp_reference *reference;
    cp_inverted seen; /* a sample of the reference's cells */
    cp_dense anchors; /* the same */
    cp_pieces pieces;
    cp_dense centre, target; /* for each piece: its mean, and that of the anchors nearest to it */
    double *doubt;           /* the mean squared distance of those anchors from their mean */
    float *shift;
    double width, effect; /* squared: the spread of the pieces, and the shift in gene space */
    double trust; /* the share of the shift found that the batch is wide enough to vouch for */
} placing;

static void subtract_shift(cp_dense *points, const float *shift)
{
    for (int64_t r = 0; r < points->rows; r++)
        for (int64_t d = 0; d < points->cols; d++)
            cp_row(points, r)[d] -= shift[d];
}

static cp_dense shifted_when_rescaled(cp_arena *arena, const placing *state)
{
    cp_dense moved = cp_dense_copy(arena, &state->centre);
    subtract_shift(&moved, state->shift);
    cp_apply_rescale(&state->reference->rescale, &moved);
    return moved;
}

static void find_targets(cp_arena *arena, placing *state)
{
    const cp_dense moved = shifted_when_rescaled(arena, state);
    const cp_neighbours near =
        cp_knn_query(arena, &state->seen, &moved, NEAR_A_PIECE, CP_SEARCH_EXACT);
    state->target = cp_dense_new(arena, moved.rows, moved.cols);
    state->doubt = CP_NEW(arena, double, moved.rows);
    for (int64_t n = 0; n < near.rows * near.k; n++)
        for (int64_t d = 0; d < moved.cols; d++)
            cp_row(&state->target, n / near.k)[d] +=
                cp_row(&state->anchors, near.index[n])[d] / (float)near.k;
    for (int64_t n = 0; n < near.rows * near.k; n++)
        state->doubt[n / near.k] +=
            cp_squared_distance(cp_row(&state->target, n / near.k),
                                cp_row(&state->anchors, near.index[n]), moved.cols) /
            (float)near.k;
}

/* Moves `shift` towards the geometric median of the rows of `from` less those of `to`, by
 * Weiszfeld's steps. A squared distance much below a row's doubt counts as 0. */
static void seek_median(cp_arena *arena, const cp_dense *from, const cp_dense *to,
                        const int64_t *cells, const double *doubt, float *shift)
{
    const cp_dense gap = cp_dense_new(arena, from->rows, from->cols);
    for (int64_t i = 0; i < gap.rows * gap.cols; i++)
        gap.value[i] = from->value[i] - to->value[i];
    const cp_dense weight = cp_dense_new(arena, 1, gap.rows);
    for (int step = 0; step < MEDIAN_STEPS; step++) {
        float total = 0;
        for (int64_t p = 0; p < gap.rows; p++)
            total += weight.value[p] = (float)sqrt(
                (double)cells[p] /
                (cp_squared_distance(cp_row(&gap, p), shift, gap.cols) + doubt[p] + 1e-9));
        cp_gemm(CP_AB, 1 / total, &weight, &gap, 0, &(cp_dense){1, gap.cols, shift});
    }
}

static void find_shift(cp_arena *arena, placing *state, const cp_dense *cells)
{
    const int64_t dims = cells->cols;
    const float *mean = cp_group_means(arena, cells, NULL, 1).value;
    for (int64_t p = 0; p < state->centre.rows; p++)
        state->width += cp_squared_distance(cp_row(&state->centre, p), mean, dims) *
                        (double)state->pieces.of_cell.size[p] / (double)cells->rows;
    state->shift = CP_NEW(arena, float, dims);
    for (int round = 0; round < ROUNDS; round++) {
        find_targets(arena, state);
        seek_median(arena, &state->centre, &state->target, state->pieces.of_cell.size, state->doubt,
                    state->shift);
        state->trust =
            fmin(1, sqrt(state->width / (cp_dot(state->shift, state->shift, dims) + 1e-30)));
        for (int64_t d = 0; d < dims; d++)
            state->shift[d] *= (float)state->trust;
    }
    find_targets(arena, state);
}

/* The squared length of `a` is first lowered by `noise`. 0 for an obtuse angle. */
static double cosine(const float *a, const float *b, int64_t length, double noise)
{
    const double product = (cp_dot(a, a, length) - noise) * cp_dot(b, b, length);
    return product > 0 ? fmin(1, fmax(0, cp_dot(a, b, length)) / sqrt(product)) : 1;
}

/* Depth moves a cell along the mean of all cells, so that direction is left out. */
static double *measure_fits(cp_arena *arena, placing *state)
{
    const cp_pieces *pieces = &state->pieces;
    const int64_t count = pieces->genes.rows, genes = pieces->genes.cols;
    cp_dense predicted = cp_multiply(arena, CP_ABT, &state->target, &state->reference->vectors);
    float *shift = CP_NEW(arena, float, genes);
    seek_median(arena, &pieces->genes, &predicted, pieces->of_cell.size, state->doubt, shift);
    state->effect = cp_dot(shift, shift, genes);
    for (int64_t g = 0; g < genes; g++)
        shift[g] *= (float)state->trust;
    cp_dense found = cp_dense_copy(arena, &pieces->genes),
             target = cp_dense_copy(arena, &state->target);
    subtract_shift(&found, shift);
    const float *mean = state->reference->scaling.centre;
    const float squared = cp_dot(mean, mean, genes) + 1e-30f;
    cp_remove_direction(&found, mean, squared);
    cp_remove_direction(&predicted, mean, squared);
    const cp_dense moved = shifted_when_rescaled(arena, state);
    cp_apply_rescale(&state->reference->rescale, &target);

    double *fit = CP_RAW(arena, double, count);
    for (int64_t p = 0; p < count; p++) {
        const double placed = cosine(cp_row(&moved, p), cp_row(&target, p), moved.cols, 0);
        fit[p] = placed * placed *
                 cosine(cp_row(&found, p), cp_row(&predicted, p), genes, pieces->noise[p]);
    }
    return fit;
}

static void judge_cells(cp_arena *arena, const cp_labels *pieces, const double *fit, double least,
                        cp_placement *out)
{
    out->likeness = CP_RAW(arena, double, pieces->count);
    out->unknown = CP_RAW(arena, bool, pieces->count);
    for (int64_t i = 0; i < pieces->count; i++)
        out->likeness[i] = fit[pieces->code[i]];
    const double usual = fmax(LEAST_USUAL_FIT, cp_quantile(out->likeness, pieces->count, 0.5));
    for (int64_t i = 0; i < pieces->count; i++) {
        out->likeness[i] = fmin(1, fit[pieces->code[i]] / usual);
        out->unknown[i] = out->likeness[i] < least;
    }
}

/* The anchors and the new cells are two batches, of which the first stays where it is. */
static cp_dense align_to_anchors(cp_arena *arena, const cp_dense *anchors, const cp_dense *cells,
                                 const bool *unknown, cp_align_options options, cp_random random)
{
    const int64_t old = anchors->rows, all = old + cells->rows;
    const cp_dense both = cp_dense_new(arena, all, cells->cols);
    memcpy(both.value, anchors->value, (size_t)(old * both.cols) * sizeof(float));
    memcpy(cp_row(&both, old), cells->value, (size_t)(cells->rows * both.cols) * sizeof(float));
    const cp_labels batches = {.count = all, .levels = 2, .code = CP_NEW(arena, int32_t, all)};
    bool *known = CP_RAW(arena, bool, all);
    for (int64_t i = 0; i < all; i++) {
        batches.code[i] = i >= old;
        known[i] = i < old || !unknown[i - old];
    }
    options.anchored = true;
    const cp_dense aligned = cp_align(arena, &both, &batches, known, &options, random);
    return cp_row_range(&aligned, old, cells->rows);
}

cp_status cp_place(cp_arena *arena, const cp_reference *reference, const cp_rows *values,
                   const cp_place_options *options, cp_random random, cp_placement *out)
{
    const cp_dense sample = cp_sample_rows(arena, &reference->cells, MOST_ANCHORS, &random);
    placing state = {.reference = reference,
                     .seen = cp_inverted_new(arena, &sample),
                     .anchors = cp_dense_copy(arena, &sample)};
    cp_undo_rescale(&reference->rescale, &state.anchors);
    cp_dense cells;
    CP_TRY(cp_project(arena, values, &reference->scaling, &reference->vectors, &cells));
    CP_TRY(cp_cut_pieces(arena, values, &reference->scaling, random, &state.pieces));
    const cp_labels *pieces = &state.pieces.of_cell;
    state.centre = cp_group_means(arena, &cells, pieces->code, pieces->levels);

    find_shift(arena, &state, &cells);
    judge_cells(arena, pieces, measure_fits(arena, &state), options->least_likeness, out);
    subtract_shift(&cells, state.shift);
    out->embedding =
        align_to_anchors(arena, &state.anchors, &cells, out->unknown, options->align, random);
    /* Where the batch hardly differs, local offsets mostly reflect its mix of types. */
    const double effect = state.effect * state.effect,
                 telling = pow(TELLING_EFFECT * state.width, 2);
    const float share = (float)(effect / (effect + telling + 1e-30));
    for (int64_t i = 0; i < cells.rows * cells.cols; i++)
        out->embedding.value[i] =
            cells.value[i] + share * (out->embedding.value[i] - cells.value[i]);
    cp_apply_rescale(&reference->rescale, &out->embedding);
    return CP_OK;
}
