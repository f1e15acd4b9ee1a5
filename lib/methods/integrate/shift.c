#include "integrate/shift.h"

#include <math.h>
#include <string.h>

enum { STEPS = 24 };

static double match_weight(const cp_matching *matching, const cp_match *match)
{
    return match->probability *
           sqrt(CP_MIN(matching->cluster[match->a].cells, matching->cluster[match->b].cells));
}

typedef struct {
    cp_dense shift, pull; /* a row for each batch */
    double *stiffness, *vote;
    float softness;
} solver;

CP_VECTORISED static void gather_pulls(const cp_dense *centres, const cp_matching *matching,
                                       solver *state, float *restrict left)
{
    const int64_t dims = centres->cols;
    for (int64_t m = 0; m < matching->matches; m++) {
        const cp_match *match = &matching->match[m];
        const int32_t a = matching->cluster[match->a].batch, b = matching->cluster[match->b].batch;
        const float *from = cp_row(centres, match->a), *to = cp_row(centres, match->b);
        const float *shift_a = cp_row(&state->shift, a), *shift_b = cp_row(&state->shift, b);
        for (int64_t d = 0; d < dims; d++)
            left[d] = (from[d] - shift_a[d]) - (to[d] - shift_b[d]);
        const float weight = (float)match_weight(matching, match) /
                             sqrtf(cp_dot(left, left, dims) + state->softness);
        float *restrict pull_a = cp_row(&state->pull, a), *restrict pull_b =
                                                              cp_row(&state->pull, b);
        for (int64_t d = 0; d < dims; d++) {
            pull_a[d] += weight * left[d];
            pull_b[d] -= weight * left[d];
        }
        state->stiffness[a] += weight;
        state->stiffness[b] += weight;
    }
}

/* Weiszfeld's reweighting. All batches move at once, each half way to meet its partners. */
cp_dense cp_batch_shifts(cp_arena *arena, const cp_dense *centres, const cp_matching *matching,
                         double softness)
{
    const int64_t batches = matching->batches.count, dims = centres->cols;
    cp_arena *scratch = cp_arena_new(arena);
    solver state = {cp_dense_new(arena, batches, dims), cp_dense_new(scratch, batches, dims),
                    CP_NEW(scratch, double, batches), CP_NEW(scratch, double, batches),
                    (float)fmax(softness, 1e-12)};
    double *count = CP_NEW(scratch, double, batches);
    for (int64_t m = 0; m < 2 * matching->matches; m++) {
        const cp_match *match = &matching->match[m / 2];
        const int32_t b = matching->cluster[m % 2 ? match->b : match->a].batch;
        state.vote[b] += (match_weight(matching, match) / 2 - state.vote[b]) / ++count[b];
    }

    float *left = CP_NEW(scratch, float, dims);
    for (int step = 0; step < STEPS; step++) {
        memset(state.pull.value, 0, (size_t)(batches * dims) * sizeof(float));
        memset(state.stiffness, 0, (size_t)batches * sizeof(double));
        gather_pulls(centres, matching, &state, left);
        for (int64_t b = 0; b < batches; b++) {
            float *shift = cp_row(&state.shift, b);
            const double rest = state.vote[b] / sqrtf(cp_dot(shift, shift, dims) + state.softness);
            for (int64_t d = 0; count[b] > 0 && d < dims; d++)
                shift[d] += (float)((cp_row(&state.pull, b)[d] - rest * shift[d]) /
                                    (2 * state.stiffness[b] + rest));
        }
    }
    cp_arena_free(scratch);
    return state.shift;
}
