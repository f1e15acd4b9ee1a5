#include "clean/ranks.h"

#include "base/order.h"

#include <math.h>

enum { FIRST_RANK = 50 }; /* above it the curve is too ragged to have a slope */

typedef struct {
    double *total; /* rising */
    int64_t count;
} curve;

static double rank_of(const curve *above, double total)
{
    return (double)CP_MAX(1, above->count - cp_count_up_to(above->total, above->count, total));
}

/* The first cliff from the top: the total at which halving it adds the least to the log rank,
 * before that gain rises again on the plateau of empty droplets. A later cliff may be steeper, but
 * lies between those and mere sequencing errors. */
static double find_inflection(const curve *above, double top, double ambient_limit)
{
    const double step = pow(2, 1.0 / 16), rise = 1.5, floor = fmax(ambient_limit, 1) * M_SQRT2;
    double least = INFINITY, inflection = top, total = top;
    while (total > floor) {
        const double gain = log(rank_of(above, total / M_SQRT2) / rank_of(above, total * M_SQRT2));
        const double noise = 2 / sqrt(rank_of(above, total));
        if (gain < least) {
            least = gain;
            inflection = total;
        } else if (gain > rise * least + noise) {
            break;
        }
        total /= step;
    }
    return round(inflection);
}

/* The point farthest above the chord from rank `first` to the inflection. */
static double find_bend(const curve *above, int64_t first, double inflection)
{
    const double top = above->total[above->count - first], last = rank_of(above, inflection);
    double knee = top, most = 0;
    for (int64_t rank = first + 1; (double)rank < last; rank++) {
        const double total = above->total[above->count - rank];
        const double along = log((double)rank / (double)first) / log(last / (double)first);
        const double height = log(total / top) - along * log(inflection / top);
        if (height > most) {
            most = height;
            knee = total;
        }
    }
    return knee;
}

cp_rank_curve cp_find_knee(cp_arena *arena, const double *total, int64_t barcodes,
                           double ambient_limit)
{
    curve above = {0};
    for (int64_t i = 0; i < barcodes; i++)
        above.count += total[i] > ambient_limit;
    const int64_t empties = barcodes - above.count;
    cp_rank_curve result = {false, NAN, NAN};
    if (!above.count || empties < CP_LEAST_EMPTIES || empties < barcodes / 3)
        return result;

    above.total = CP_RAW(arena, double, above.count);
    for (int64_t i = 0, n = 0; i < barcodes; i++)
        if (total[i] > ambient_limit)
            above.total[n++] = total[i];
    const double far_smaller = cp_quantile(above.total, above.count, 0.99) / 20;
    int64_t tiny = 0;
    for (int64_t i = 0; i < barcodes; i++)
        tiny += total[i] <= fmin(far_smaller, ambient_limit);
    result.unfiltered = 2 * tiny >= empties;
    if (result.unfiltered) {
        const int64_t first = CP_MIN(FIRST_RANK, (above.count + 1) / 2);
        result.inflection =
            find_inflection(&above, above.total[above.count - first], ambient_limit);
        result.knee = find_bend(&above, first, result.inflection);
    }
    cp_release(above.total);
    return result;
}

cp_rank_step *cp_rank_steps(cp_arena *arena, const double *total, const bool *is_cell,
                            int64_t barcodes, int64_t *steps)
{
    enum { BINS = 1200 };
    const double per_log = 50;
    cp_rank_step *step = CP_NEW(arena, cp_rank_step, BINS);
    for (int64_t i = 0; i < barcodes; i++)
        if (total[i] >= 1) {
            cp_rank_step *bin = &step[BINS - 1 - (int)fmin(per_log * log(total[i]), BINS - 1)];
            bin->total_counts = bin->barcodes++ ? fmin(bin->total_counts, total[i]) : total[i];
            bin->cells += is_cell[i];
        }
    *steps = 0;
    for (int32_t b = 0, rank = 0; b < BINS; b++)
        if (step[b].barcodes) {
            step[b].rank = rank += step[b].barcodes;
            step[(*steps)++] = step[b];
        }
    return step;
}
