#include "markers/specificity.h"

#include "base/order.h"

#include <math.h>

/* The groups at one end of a feature's order: a half of them, and one more in case the group that
 * is judged is among them. */
typedef struct {
    double sum, last; /* of their levels */
    int32_t first, second;
} extreme;

struct cp_rivals {
    const cp_group_sums *sums;
    int32_t half;
    extreme *lowest, *highest; /* for each feature */
};

static double level_of(const cp_sums *sums)
{
    return sums->cells > 0 ? fmax(sums->sum, 0) / sums->cells : 0;
}

static extreme find_extreme(const double *level, const int32_t *order, int64_t step, int32_t half)
{
    extreme end = {.last = level[order[half * step]], .first = order[0], .second = order[step]};
    for (int32_t i = 0; i <= half; i++)
        end.sum += level[order[i * step]];
    return end;
}

const cp_rivals *cp_find_rivals(cp_arena *arena, const cp_group_sums *sums)
{
    const int32_t groups = sums->groups;
    cp_rivals *rivals = CP_RAW(arena, cp_rivals, 1);
    *rivals = (cp_rivals){sums, groups / 2, CP_RAW(arena, extreme, sums->features),
                          CP_RAW(arena, extreme, sums->features)};
    double *level = CP_RAW(arena, double, groups);
    for (int64_t f = 0; f < sums->features; f++) {
        for (int32_t g = 0; g < groups; g++)
            level[g] = level_of(cp_sums_of(sums, g) + f);
        int32_t *order = cp_order(arena, level, groups);
        rivals->lowest[f] = find_extreme(level, order, 1, rivals->half);
        rivals->highest[f] = find_extreme(level, order + groups - 1, -1, rivals->half);
        cp_release(order);
    }
    return rivals;
}

cp_marker_specificity cp_specificity_of(const cp_rivals *rivals, int32_t group, int64_t feature)
{
    const cp_sums *in = cp_sums_of(rivals->sums, group) + feature;
    const cp_sums out = cp_sums_minus(rivals->sums->total + feature, in);
    const double own = level_of(in), gain = own - level_of(&out);
    const extreme *end = (gain >= 0 ? rivals->highest : rivals->lowest) + feature;
    const double spare = gain >= 0 ? fmax(own, end->last) : fmin(own, end->last);
    const double close = fmax(end->sum - spare, 0) / rivals->half;
    const double margin = gain >= 0 ? own - close : close - own;
    return (cp_marker_specificity){margin > 0 ? gain * margin / fmax(own, close) : 0,
                                   end->first == group ? end->second : end->first};
}
