#include "clean/ambient.h"

#include "base/order.h"

#include <math.h>

typedef struct {
    double count, items, smoothed;
} frequency;

/* The slope of log frequency on log count, each frequency spread over the gap around it. */
static double log_log_slope(const frequency *seen, int64_t kinds)
{
    double sx = 0, sy = 0, sxx = 0, sxy = 0;
    for (int64_t k = 0; k < kinds; k++) {
        const double before = k ? seen[k - 1].count : 0;
        const double after = k + 1 < kinds ? seen[k + 1].count : 2 * seen[k].count - before;
        const double x = log(seen[k].count), y = log(2 * seen[k].items / (after - before));
        sx += x;
        sy += y;
        sxx += x * x;
        sxy += x * y;
    }
    const double n = (double)kinds;
    return kinds > 1 ? (n * sxy - sx * sy) / (n * sxx - sx * sx) : -1;
}

/* Turing's estimate for as long as it differs significantly from the line's, then the line's. */
static void smooth_counts(frequency *seen, int64_t kinds)
{
    const double slope = log_log_slope(seen, kinds);
    bool turing = true;
    for (int64_t k = 0; k < kinds; k++) {
        const double r = seen[k].count, line = r * pow(1 + 1 / r, slope + 1);
        turing &= k + 1 < kinds && seen[k + 1].count == r + 1;
        const double ratio = turing ? seen[k + 1].items / seen[k].items : 0;
        turing &= fabs((r + 1) * ratio - line) >
                  1.96 * (r + 1) * sqrt(ratio * (1 + ratio) / seen[k].items);
        seen[k].smoothed = turing ? (r + 1) * ratio : line;
    }
}

double *cp_good_turing(cp_arena *arena, const double *count, const bool *possible, int64_t items)
{
    cp_arena *scratch = cp_arena_new(arena);
    const int32_t *order = cp_order(scratch, count, items);
    frequency *seen = CP_NEW(scratch, frequency, items);
    int64_t kinds = 0;
    double total = 0, unseen = 0, smoothed_total = 0;
    for (int64_t i = 0; i < items; i++) {
        const double r = count[order[i]];
        total += r;
        unseen += r == 0 && possible[order[i]];
        if (r > 0 && (!kinds || seen[kinds - 1].count != r))
            seen[kinds++].count = r;
        if (r > 0)
            seen[kinds - 1].items++;
    }
    smooth_counts(seen, kinds);
    for (int64_t k = 0; k < kinds; k++)
        smoothed_total += seen[k].items * seen[k].smoothed;
    const double once = seen[0].count == 1 ? seen[0].items : 1;
    const double unseen_mass = unseen > 0 ? fmin(once / total, 0.5) : 0;

    double *share = CP_NEW(arena, double, items);
    for (int64_t i = 0, k = 0; i < items; i++) {
        const int32_t item = order[i];
        k += count[item] > seen[k].count;
        if (count[item] > 0)
            share[item] = (1 - unseen_mass) * seen[k].smoothed / smoothed_total;
        else if (possible[item])
            share[item] = unseen_mass / unseen;
    }
    cp_arena_free(scratch);
    return share;
}

/* at_least[k] barcodes have more than k counts. */
typedef struct {
    int32_t *at_least;
    int32_t length;
} survival;

static void count_in(cp_arena *arena, survival *into, int32_t count)
{
    if (count > into->length)
        into->at_least = cp_resize(arena, into->at_least, count, sizeof *into->at_least);
    for (; into->length < count; into->length++)
        into->at_least[into->length] = 0;
    for (int32_t k = 0; k < count; k++)
        into->at_least[k]++;
}

/* All that the likelihood needs of the empty droplets. */
typedef struct {
    cp_arena *arena;
    const double *total;
    int limit;
    bool *possible;
    double *sum;
    survival *gene, droplet;
} empties;

static cp_status add_empties(const cp_chunk *chunk, void *context)
{
    empties *all = context;
    const cp_sparse *x = &chunk->x;
    for (int64_t r = 0; r < x->rows; r++) {
        const bool empty = all->total[chunk->first + r] <= all->limit;
        if (empty)
            count_in(all->arena, &all->droplet, (int32_t)all->total[chunk->first + r]);
        for (int64_t e = x->start[r]; e < x->start[r + 1]; e++) {
            all->possible[x->index[e]] = true;
            if (empty) {
                all->sum[x->index[e]] += x->value[e];
                count_in(all->arena, &all->gene[x->index[e]], (int32_t)x->value[e]);
            }
        }
    }
    return CP_OK;
}

/* The derivative of the sum of ln Gamma(a + x) - ln Gamma(a) in ln a. */
static double rising_slope(const survival *counts, double a)
{
    double sum = 0;
    for (int32_t k = 0; k < counts->length; k++)
        sum += counts->at_least[k] * a / (a + k);
    return sum;
}

/* The maximum likelihood, by bisection on its slope. The upper bound is DropletUtils': it leaves
 * some room for the error in the shares. */
static double fit_alpha(const empties *all, const cp_ambient *ambient)
{
    double low = 0.01, high = 10000;
    for (int round = 0; round < 24; round++) {
        const double alpha = sqrt(low * high);
        double slope = -rising_slope(&all->droplet, alpha);
        for (int64_t g = 0; g < ambient->genes; g++)
            slope += rising_slope(&all->gene[g], alpha * ambient->share[g]);
        *(slope > 0 ? &low : &high) = alpha;
    }
    return high;
}

cp_status cp_fit_ambient(cp_arena *arena, const cp_rows *counts, const double *total, int limit,
                         cp_ambient *out)
{
    cp_arena *scratch = cp_arena_new(arena);
    empties all = {.arena = scratch,
                   .total = total,
                   .limit = limit,
                   .possible = CP_NEW(scratch, bool, counts->cols),
                   .sum = CP_NEW(scratch, double, counts->cols),
                   .gene = CP_NEW(scratch, survival, counts->cols)};
    CP_TRY(cp_rows_scan(counts, add_empties, &all));
    *out = (cp_ambient){.genes = counts->cols};
    for (int64_t g = 0; g < counts->cols; g++)
        out->counts += all.sum[g];
    if (out->counts > 0) {
        out->share = cp_good_turing(arena, all.sum, all.possible, counts->cols);
        out->alpha = fit_alpha(&all, out);
    }
    cp_arena_free(scratch);
    return CP_OK;
}
