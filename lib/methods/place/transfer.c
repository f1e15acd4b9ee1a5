#include "place/transfer.h"

#include "base/order.h"

#include <math.h>

/* Adds the neighbours' shares to `tally`. Returns the share of those that have a label. */
static float add_votes(const cp_neighbours *near, int64_t cell, const int32_t *code, float *tally)
{
    const float *distance = near->distance + cell * near->k;
    float weight[CP_MOST_VOTERS], total = 0, cast = 0;
    for (int n = 0; n < near->k; n++) {
        const float relative = distance[n] / (distance[near->k - 1] + 1e-30f);
        total += weight[n] = expf(-3 * relative * relative);
    }
    for (int n = 0; n < near->k; n++) {
        const int32_t level = code[near->index[cell * near->k + n]];
        if (level >= 0) {
            tally[level] += weight[n] / total;
            cast += weight[n] / total;
        }
    }
    return cast;
}

cp_votes cp_transfer_labels(cp_arena *arena, const cp_label_source *source, const cp_dense *cells,
                            const cp_neighbours *near, const bool *unknown)
{
    const cp_labels *labels = &source->labels;
    const cp_votes votes = {CP_RAW(arena, const char *, near->rows),
                            CP_NEW(arena, double, near->rows)};
    float *tally = CP_RAW(arena, float, labels->levels);
    for (int64_t i = 0; i < near->rows; i++) {
        votes.label[i] = CP_UNKNOWN;
        cp_logistic_predict(&source->model, cp_row(cells, i), tally);
        if (unknown[i] || add_votes(near, i, labels->code, tally) == 0)
            continue;
        int32_t best = 0;
        for (int32_t level = 1; level < labels->levels; level++)
            best = tally[level] > tally[best] ? level : best;
        votes.label[i] = labels->name[best];
        votes.confidence[i] = fmin(1, tally[best] / 2);
    }
    return votes;
}

cp_dense cp_transfer_layout(cp_arena *arena, const cp_neighbours *near, const cp_dense *layout)
{
    const cp_dense placed = cp_dense_new(arena, near->rows, layout->cols);
    double *place = CP_RAW(arena, double, near->k);
    for (int64_t i = 0; i < near->rows; i++)
        for (int64_t d = 0; d < layout->cols; d++) {
            for (int n = 0; n < near->k; n++)
                place[n] = cp_row(layout, near->index[i * near->k + n])[d];
            cp_row(&placed, i)[d] = (float)cp_quantile(place, near->k, 0.5);
        }
    return placed;
}
