#include "place/likeness.h"

#include "base/order.h"

#include <math.h>

enum { GENES = 4000, OWN_MARKERS = 10, FOREIGN_MARKERS = 30, SURPRISES = 10, LEAST_CELLS = 5 };
/* Of the mean gene's rate. */
static const double pseudocount = 0.25;
/* A gain counts beyond this many standard errors. */
static const double sure = 1.5;
/* Markers within the batch count half if their squared rises sum to this: the clusters of one type
 * differ by less. */
static const double faint_markers = 3;

/* Logistic regression on labelled data gave these, with a known type four times as likely as a
 * new one beforehand: see placing.md. */
static const struct {
    double intercept, log_odds, similarity, lost, foreign, gained;
} weight = {3.4, 0.36, 0.86, -3.48, -5.34, -1.91};

/* Over the best expressed genes, in units of the pseudocount. */
typedef struct {
    cp_dense mean, noise; /* the second is the sampling variance of the first */
    const double *cells;
} rates;

static rates take_rates(cp_arena *arena, const cp_group_profiles *all, const int32_t *target,
                        int64_t genes)
{
    const cp_group_profiles own = cp_map_profiles(arena, all, target, genes);
    for (int64_t p = 0; p < own.sum.rows; p++) {
        float *sum = cp_row(&own.sum, p), *squares = cp_row(&own.squares, p);
        const double cells = fmax(1, all->cells[p]);
        double total = 1e-30;
        for (int64_t g = 0; g < genes; g++)
            total += sum[g] / cells;
        const double unit = pseudocount * total / (double)genes;
        for (int64_t g = 0; g < genes; g++) {
            const double mean = sum[g] / cells;
            squares[g] = (float)(fmax(0, squares[g] / cells - mean * mean) / cells / (unit * unit));
            sum[g] = (float)(mean / unit);
        }
    }
    return (rates){own.sum, own.squares, all->cells};
}

/* Each gene's log rate in the other labels: their upper quartile, or of two the lower, and the
 * highest. */
typedef struct {
    float *usual, *highest;
} others;

/* The labels other than that of `group`. If there are none, all is 0. */
static others others_than(cp_arena *arena, const rates *reference, const cp_labels *labels,
                          int32_t group)
{
    const int64_t genes = reference->mean.cols;
    const int32_t own = labels->code[group];
    const int64_t count = labels->levels;
    cp_arena *scratch = cp_arena_new(arena);
    const cp_dense other = cp_dense_new(scratch, count, genes);
    double *cells = CP_NEW(scratch, double, count), *value = CP_RAW(scratch, double, count),
           most = 0;
    for (int32_t p = 0; p < labels->count; p++) {
        const int32_t k = labels->code[p];
        if (k < 0 || k == own)
            continue;
        most = fmax(most, cells[k] += reference->cells[p]);
        for (int64_t g = 0; g < genes; g++)
            cp_row(&other, k)[g] += (float)(reference->cells[p] / cells[k]) *
                                    (cp_row(&reference->mean, p)[g] - cp_row(&other, k)[g]);
    }
    const others found = {CP_NEW(arena, float, genes), CP_NEW(arena, float, genes)};
    for (int64_t g = 0; g < genes && most > 0; g++) {
        int64_t used = 0;
        for (int64_t k = 0; k < count; k++)
            if (cells[k] >= fmin(LEAST_CELLS, most))
                value[used++] = cp_row(&other, k)[g];
        found.usual[g] = log1pf((float)cp_quantile(value, used, used > 2 ? 0.75 : 0));
        found.highest[g] = log1pf((float)value[used - 1]);
    }
    cp_arena_free(scratch);
    return found;
}

typedef struct {
    double lost, foreign, gained;
} departure;

/* Of the `count` genes with the greatest way to go, the share that `sign` times the gap has gone.
 * A gene weighs as the square of its way. `behind` is minus the way, and `padding` is added to the
 * sum of the weights. */
static double share_gone(cp_arena *arena, const double *behind, const double *gap, double sign,
                         int64_t genes, int64_t count, double padding)
{
    const int32_t *order = cp_order(arena, behind, genes);
    double gone = 0, total = padding + 1e-30;
    for (int64_t i = 0; i < CP_MIN(genes, count); i++) {
        const double way = fmax(0, -behind[order[i]]);
        total += way * way;
        gone += way * fmin(way, fmax(0, sign * gap[order[i]]));
    }
    return gone / total;
}

/* Each gene's log rate in the batch's lowest and highest cluster, drawn in by a standard error. */
typedef struct {
    double *low, *high;
} batch_range;

static batch_range range_of(cp_arena *arena, const rates *clusters)
{
    const int64_t genes = clusters->mean.cols;
    const batch_range range = {CP_RAW(arena, double, genes), CP_RAW(arena, double, genes)};
    for (int64_t c = 0; c < clusters->mean.rows; c++)
        for (int64_t g = 0; g < genes; g++) {
            const float rate = cp_row(&clusters->mean, c)[g], level = log1pf(rate);
            const float error = sqrtf(cp_row(&clusters->noise, c)[g]) / (1 + rate);
            range.low[g] = c ? fmin(range.low[g], level + error) : level + error;
            range.high[g] = c ? fmax(range.high[g], level - error) : level - error;
        }
    return range;
}

/* A reference of one lineage has no other labels to show that lineage's markers. The batch shows
 * them: they are the expected genes that some of its clusters reach and others do not. */
static double lost_within_batch(cp_arena *arena, const float *found, const double *expected,
                                const batch_range *range, int64_t genes)
{
    double *fall = CP_RAW(arena, double, genes), *gap = CP_RAW(arena, double, genes);
    for (int64_t g = 0; g < genes; g++) {
        const double reached = fmin(log1p(expected[g]), range->high[g]);
        fall[g] = range->low[g] - reached;
        gap[g] = log1pf(found[g]) - reached;
    }
    return share_gone(arena, fall, gap, -1, genes, OWN_MARKERS, faint_markers);
}

static departure compare_cluster(cp_arena *arena, const rates *clusters, int64_t c,
                                 const rates *reference, const float *share, const others *other,
                                 const batch_range *range)
{
    const int64_t genes = clusters->mean.cols;
    cp_arena *scratch = cp_arena_new(arena);
    double *expected = CP_NEW(scratch, double, genes), *noise = CP_NEW(scratch, double, genes);
    for (int64_t p = 0; p < reference->mean.rows; p++)
        for (int64_t g = 0; g < genes && share[p] > 1e-4; g++) {
            expected[g] += share[p] * cp_row(&reference->mean, p)[g];
            noise[g] += share[p] * share[p] * cp_row(&reference->noise, p)[g];
        }
    double *gap = CP_RAW(scratch, double, genes), *fall = CP_RAW(scratch, double, genes);
    double *gain = CP_RAW(scratch, double, genes), *below = CP_RAW(scratch, double, genes);
    for (int64_t g = 0; g < genes; g++) {
        const double found = cp_row(&clusters->mean, c)[g];
        const double doubt = noise[g] / pow(1 + expected[g], 2);
        gap[g] = log((1 + found) / (1 + expected[g]));
        fall[g] = other->usual[g] + sqrt(doubt) - log1p(expected[g]);
        below[g] = log1p(expected[g]) - other->highest[g];
        gain[g] = fmax(
            0, gap[g] - sure * sqrt(doubt + cp_row(&clusters->noise, c)[g] / pow(1 + found, 2)));
    }
    const double lost =
        fmax(share_gone(scratch, fall, gap, -1, genes, OWN_MARKERS, 0),
             lost_within_batch(scratch, cp_row(&clusters->mean, c), expected, range, genes));
    const double foreign = share_gone(scratch, below, gap, 1, genes, FOREIGN_MARKERS, 0);
    double gained = 0;
    cp_sort(gain, genes);
    for (int64_t g = CP_MAX(0, genes - SURPRISES); g < genes; g++)
        gained += gain[g] / SURPRISES;
    cp_arena_free(scratch);
    return (departure){lost, foreign, log(0.1 + gained)};
}

/* The gain of the batch's median cell. */
static double usual_gain(cp_arena *arena, const departure *found, const double *cells,
                         int64_t count)
{
    double *gain = CP_RAW(arena, double, count), left = 0;
    for (int64_t c = 0; c < count; c++) {
        gain[c] = found[c].gained;
        left += cells[c] / 2;
    }
    const int32_t *order = cp_order(arena, gain, count);
    int64_t i = 0;
    while (i < count - 1 && (left -= cells[order[i]]) > 0)
        i++;
    return gain[order[i]];
}

static int32_t greatest(const float *value, int64_t count)
{
    int32_t best = 0;
    for (int32_t i = 1; i < count; i++)
        best = value[i] > value[best] ? i : best;
    return best;
}

/* Each cluster's likeliest pair; zeros if it has none. */
static cp_type_pair *best_pairs(cp_arena *arena, const cp_group_profiles *clusters,
                                const cp_group_profiles *reference)
{
    cp_type_pair *pair, *best = CP_NEW(arena, cp_type_pair, clusters->sum.rows);
    const int64_t pairs = cp_score_type_pairs(arena, clusters, reference, &CP_MATCH_MODEL, &pair);
    for (int64_t p = 0; p < pairs; p++)
        if (pair[p].probability >= best[pair[p].group[0]].probability)
            best[pair[p].group[0]] = pair[p];
    return best;
}

float *cp_cluster_likeness(cp_arena *arena, const cp_group_profiles *clusters,
                           const cp_group_profiles *reference, const cp_labels *labels,
                           const cp_dense *shares)
{
    const int64_t count = clusters->sum.rows, groups = reference->sum.rows;
    float *likeness = CP_NEW(arena, float, count);
    cp_arena *scratch = cp_arena_new(arena);
    const cp_type_pair *pair = best_pairs(scratch, clusters, reference);

    double *highest = cp_highest_means(scratch, clusters);
    const double *in_reference = cp_highest_means(scratch, reference);
    for (int64_t g = 0; g < clusters->sum.cols; g++)
        highest[g] = fmax(highest[g], in_reference[g]);
    int64_t genes;
    const int32_t *target =
        cp_choose_expressed(scratch, highest, clusters->sum.cols, GENES, &genes);
    const rates own = take_rates(scratch, clusters, target, genes);
    const rates theirs = take_rates(scratch, reference, target, genes);
    const batch_range range = range_of(scratch, &own);
    others *other = CP_NEW(scratch, others, groups);
    departure *found = CP_RAW(scratch, departure, count);
    for (int64_t c = 0; c < count; c++) {
        const int32_t chief = greatest(cp_row(shares, c), groups);
        if (!other[chief].usual)
            other[chief] = others_than(scratch, &theirs, labels, chief);
        found[c] =
            compare_cluster(scratch, &own, c, &theirs, cp_row(shares, c), &other[chief], &range);
    }
    const double usual = usual_gain(scratch, found, clusters->cells, count);
    for (int64_t c = 0; c < count; c++) {
        const double p = pair[c].probability;
        const double log_odds =
            weight.intercept + weight.log_odds * log((p + 1e-6) / (1 - p + 1e-6)) +
            weight.similarity * pair[c].similarity + weight.foreign * found[c].foreign +
            weight.lost * found[c].lost + weight.gained * (found[c].gained - usual);
        likeness[c] = (float)(1 / (1 + exp(-log_odds)));
    }
    cp_arena_free(scratch);
    return likeness;
}
