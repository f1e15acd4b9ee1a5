#include "atac/background.h"

#include "base/order.h"

#include <math.h>

/* One round over the flagged peaks of a chromosome. */
static int64_t drop_weaker_neighbours(const cp_regions *peaks, const int32_t *in_order,
                                      int64_t count, const double *total, bool *keep)
{
    int64_t dropped = 0;
    for (int64_t i = 0, before = -1; i < count; i++) {
        const int32_t peak = in_order[i];
        if (!keep[peak])
            continue;
        if (before >= 0 && peaks->item[before].last >= peaks->item[peak].first) {
            bool *weaker = &keep[total[peak] > total[before] ? before : peak];
            dropped += *weaker;
            *weaker = false;
        }
        before = peak;
    }
    return dropped;
}

int64_t cp_drop_overlaps(cp_arena *arena, const cp_regions *peaks, const double *total, bool *keep)
{
    cp_arena *scratch = cp_arena_new(arena);
    const cp_region_map map = cp_map_regions(scratch, peaks, CP_BY_FIRST);
    const int64_t *start = map.members.start;
    int64_t dropped = 0;
    for (int64_t c = 0; c < cp_index_names(map.chromosomes)->count; c++)
        for (int64_t more = 1; more > 0; dropped += more)
            more = drop_weaker_neighbours(peaks, map.members.item + start[c],
                                          start[c + 1] - start[c], total, keep);
    cp_arena_free(scratch);
    return dropped;
}

/* To mean 0 and variance 1. What is constant but for rounding becomes 0. */
static void standardise(double *x, int64_t count)
{
    double mean = 0, squares = 0;
    for (int64_t i = 0; i < count; i++)
        mean += x[i] / (double)count;
    for (int64_t i = 0; i < count; i++)
        squares += (x[i] - mean) * (x[i] - mean);
    const double deviation = sqrt(squares / (double)CP_MAX(count - 1, 1));
    for (int64_t i = 0; i < count; i++)
        x[i] = deviation > 1e-7 ? (x[i] - mean) / deviation : 0;
}

/* In two dimensions, solving by the Cholesky factor leaves x and what x does not explain of y. */
static void whiten(double *x, double *y, int64_t count)
{
    standardise(x, count);
    standardise(y, count);
    double slope = 0;
    for (int64_t i = 0; i < count; i++)
        slope += x[i] * y[i] / (double)CP_MAX(count - 1, 1);
    for (int64_t i = 0; i < count; i++)
        y[i] -= slope * x[i];
    standardise(y, count);
}

/* Appends each value's bin to node[] as its last digit in base `bins`; returns a bin's width. */
static double add_axis(const double *x, int64_t count, int bins, int32_t *node)
{
    double least = x[0], most = x[0];
    for (int64_t i = 0; i < count; i++) {
        least = CP_MIN(least, x[i]);
        most = CP_MAX(most, x[i]);
    }
    const double step = (most - least) / (bins - 1);
    for (int64_t i = 0; i < count; i++)
        node[i] = node[i] * bins + (step > 0 ? (int32_t)lround((x[i] - least) / step) : 0);
    return step;
}

cp_peak_grid cp_lay_peak_grid(cp_arena *arena, const double *total, const double *gc, int64_t peaks,
                              int bins)
{
    double *x = CP_NEW(arena, double, peaks), *y = CP_COPY(arena, double, gc, peaks);
    for (int64_t p = 0; p < peaks; p++)
        x[p] = log10(total[p]);
    whiten(x, y, peaks);
    int32_t *node = CP_NEW(arena, int32_t, peaks);
    cp_peak_grid result = {.bins = bins, .node = node};
    result.step[0] = add_axis(x, peaks, bins, node);
    result.step[1] = add_axis(y, peaks, bins, node);
    result.peaks = cp_group_members(arena, node, peaks, bins * bins);
    return result;
}

double cp_node_weight(double distance, double bandwidth)
{
    return exp(-distance * distance / (2 * bandwidth * bandwidth));
}

/* The running sum of the weights of the nodes, as seen from one of them. */
static void weigh_nodes(const cp_peak_grid *plane, int from, double bandwidth, double *running)
{
    const int bins = plane->bins;
    double sum = 0;
    for (int to = 0; to < bins * bins; to++) {
        const int across = to / bins - from / bins, up = to % bins - from % bins;
        const double dx = across * plane->step[0], dy = up * plane->step[1];
        if (plane->peaks.start[to + 1] > plane->peaks.start[to])
            sum += cp_node_weight(sqrt(dx * dx + dy * dy), bandwidth);
        running[to] = sum;
    }
}

int32_t *cp_draw_backgrounds(cp_arena *arena, const double *total, const double *gc, int64_t peaks,
                             const cp_background_options *options, cp_random random)
{
    int32_t *background = CP_RAW(arena, int32_t, options->draws * peaks);
    cp_arena *scratch = cp_arena_new(arena);
    const cp_peak_grid plane = cp_lay_peak_grid(scratch, total, gc, peaks, options->bins);
    const int64_t *start = plane.peaks.start;
    const int nodes = options->bins * options->bins;
#pragma omp parallel for schedule(dynamic)
    for (int from = 0; from < nodes; from++) {
        if (start[from + 1] == start[from])
            continue;
        double *running = CP_RAW(scratch, double, nodes);
        weigh_nodes(&plane, from, options->bandwidth, running);
        const double whole = nextafter(running[nodes - 1], 0);
        for (int64_t i = start[from]; i < start[from + 1]; i++) {
            const int32_t peak = plane.peaks.item[i];
            cp_random own = cp_random_fork(&random, peak);
            for (int d = 0; d < options->draws; d++) {
                const int64_t to = cp_count_up_to(running, nodes, cp_random_uniform(&own) * whole);
                const int64_t pick = start[to] + cp_random_below(&own, start[to + 1] - start[to]);
                background[d * peaks + peak] = plane.peaks.item[pick];
            }
        }
        cp_release(running);
    }
    cp_arena_free(scratch);
    return background;
}
