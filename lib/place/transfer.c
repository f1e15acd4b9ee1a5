#include "place/transfer.h"

#include "base/order.h"

#include <math.h>

cp_votes cp_transfer_labels(cp_arena *arena, const cp_neighbours *near, const cp_labels *labels,
                            const bool *unknown)
{
    const cp_votes votes = {CP_RAW(arena, const char *, near->rows),
                            CP_NEW(arena, double, near->rows)};
    double *tally = CP_NEW(arena, double, labels->levels);
    for (int64_t i = 0; i < near->rows; i++) {
        const int32_t *index = near->index + i * near->k;
        const float *distance = near->distance + i * near->k;
        double total = 0;
        int32_t best = -1;
        for (int n = 0; n < near->k && !unknown[i]; n++) {
            const double relative = distance[n] / (distance[near->k - 1] + 1e-30);
            const double weight = exp(-relative * relative);
            const int32_t code = labels->code[index[n]];
            total += weight;
            if (code < 0)
                continue;
            tally[code] += weight;
            best = best < 0 || tally[code] > tally[best] ? code : best;
        }
        votes.label[i] = best < 0 ? CP_UNKNOWN : labels->name[best];
        votes.confidence[i] = best < 0 ? 0 : tally[best] / total;
        for (int n = 0; n < near->k; n++)
            if (labels->code[index[n]] >= 0)
                tally[labels->code[index[n]]] = 0;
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
