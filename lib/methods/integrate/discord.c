#include "integrate/discord.h"

#include "stats/tails.h"

#include <math.h>
#include <stdlib.h>

/* Levels lie between -0.7 and 9.3, so their differences fit a histogram. */
enum { STEPS = 64, WIDEST = 10 * STEPS, BINS = 2 * WIDEST + 1, WELL_EXPRESSED = 59 };
enum { TAIL = 10, LEAST_GENES = 100 };

cp_profile_level cp_level_of(double rate)
{
    return (cp_profile_level)lround(STEPS * log(0.5 + fmin(fmax(rate, 0), 1e4)));
}

bool cp_is_well_expressed(cp_profile_level level)
{
    return level >= WELL_EXPRESSED;
}

static int median_bin(const int32_t *histogram, int32_t count)
{
    int bin = 0;
    for (int32_t seen = histogram[0]; 2 * seen < count;)
        seen += histogram[++bin];
    return bin;
}

/* The mean bin of the first TAIL entries from one end. */
static double tail_mean(const int32_t *histogram, int bin, int step)
{
    double sum = 0;
    for (int32_t left = TAIL; left > 0; bin += step) {
        const int32_t taken = CP_MIN(left, histogram[bin]);
        sum += taken * bin;
        left -= taken;
    }
    return sum / TAIL;
}

/* The mean of the greatest TAIL of `count` normal values is near the point that 0.4 TAIL pass. */
static double normal_tail_mean(int32_t count)
{
    double low = 0, high = 8;
    while (high - low > 0.005) {
        const double middle = (low + high) / 2;
        *(count * cp_normal_two_tails(middle) / 2 > 0.4 * TAIL ? &low : &high) = middle;
    }
    return low;
}

cp_discord cp_measure_discord(const cp_profile_level *a, const cp_profile_level *b, int64_t genes)
{
    int32_t change[BINS] = {0}, deviation[BINS] = {0}, count = 0;
    for (int64_t i = 0; i < genes; i++) {
        const bool counts = cp_is_well_expressed(CP_MAX(a[i], b[i]));
        change[WIDEST + a[i] - b[i]] += counts;
        count += counts;
    }
    if (count < LEAST_GENES)
        return (cp_discord){0, 0};
    const int centre = median_bin(change, count);
    for (int bin = 0; bin < BINS; bin++)
        deviation[abs(bin - centre)] += change[bin];
    const double spread = 1.4826 * median_bin(deviation, count);
    const double farthest =
        fmin(centre - tail_mean(change, 0, 1), tail_mean(change, BINS - 1, -1) - centre);
    return (cp_discord){spread / STEPS, (farthest - normal_tail_mean(count) * spread) / STEPS};
}
