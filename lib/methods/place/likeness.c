#include "place/likeness.h"

#include "base/order.h"

#include <math.h>

enum { GENES = 4000, OWN_MARKERS = 10, FOREIGN_MARKERS = 30, SURPRISES = 10, LEAST_CELLS = 5 };
/* Of the mean gene's rate. */
static const double pseudocount = 0.25;
/* A gain counts beyond this many standard errors. */
static const double sure = 1.5;
/* Markers are judged with this share of the pseudocount. Many that define a lineage, such as CD3D,
 * are faint, and only so is one that is off told from one that is halved. */
static const double marker_floor = 0.1;
/* A batch effect weakens many markers, but seldom turns one off. So the share of its rise that a
 * marker has lost is raised to this power. */
static const double loss_power = 3;
/* Markers count half if their squared rises sum to this: the clusters of one type differ by
 * less. */
static const double faint_markers = 3;

/* Logistic regression on labelled data gave these, with a known type four times as likely as a
 * new one beforehand: see placing.md. */
static const struct {
    double intercept, log_odds, similarity, lost, foreign, gained;
} weight = {2.94, 0.31, 0.63, -6.93, -3.45, -1.79};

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

static double marker_level(double rate)
{
    return log(marker_floor + rate);
}

static double marker_error(double rate, double noise)
{
    return sqrt(noise) / (marker_floor + rate);
}

/* Each gene's marker level in the other labels. The usual one is their upper quartile, or of two
 * the lower. The highest is a log rate. */
typedef struct {
    float *lowest, *usual, *highest;
    bool any;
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
    const others found = {CP_NEW(arena, float, genes), CP_NEW(arena, float, genes),
                          CP_NEW(arena, float, genes), most > 0};
    for (int64_t g = 0; g < genes && most > 0; g++) {
        int64_t used = 0;
        for (int64_t k = 0; k < count; k++)
            if (cells[k] >= fmin(LEAST_CELLS, most))
                value[used++] = marker_level(cp_row(&other, k)[g]);
        found.usual[g] = (float)cp_quantile(value, used, used > 2 ? 0.75 : 0);
        found.lowest[g] = (float)value[0];
        found.highest[g] = (float)log1p(exp(value[used - 1]) - marker_floor);
    }
    cp_arena_free(scratch);
    return found;
}

typedef struct {
    double lost, foreign, gained;
} departure;

/* Of the `count` genes with the greatest way to go, the mean of the share that each has gone, to
 * the given power. A gene weighs as the square of its way. `behind` is minus the way, and `padding`
 * is added to the sum of the weights. */
static double share_gone(cp_arena *arena, const double *behind, const double *gone, int64_t genes,
                         int64_t count, double power, double padding)
{
    const int32_t *order = cp_order(arena, behind, genes);
    double sum = 0, total = padding + 1e-30;
    for (int64_t i = 0; i < CP_MIN(genes, count) && behind[order[i]] < 0; i++) {
        const double way = -behind[order[i]];
        total += way * way;
        sum += way * way * pow(fmin(1, fmax(0, gone[order[i]] / way)), power);
    }
    return sum / total;
}

/* Each gene's marker level in the batch's lowest and highest cluster, drawn in by a standard
 * error. */
typedef struct {
    double *low, *high;
} batch_range;

static batch_range range_of(cp_arena *arena, const rates *clusters)
{
    const int64_t genes = clusters->mean.cols;
    const batch_range range = {CP_RAW(arena, double, genes), CP_RAW(arena, double, genes)};
    for (int64_t c = 0; c < clusters->mean.rows; c++)
        for (int64_t g = 0; g < genes; g++) {
            const double rate = cp_row(&clusters->mean, c)[g], level = marker_level(rate);
            const double error = marker_error(rate, cp_row(&clusters->noise, c)[g]);
            range.low[g] = c ? fmin(range.low[g], level + error) : level + error;
            range.high[g] = c ? fmax(range.high[g], level - error) : level - error;
        }
    return range;
}

/* The mean over two sets of markers. The label's own rise over most other labels. Its lineage's,
 * which related labels share, rise over the lowest label; or over the batch's lowest cluster, if
 * that shows more, as it does when the reference holds one lineage. */
static double markers_lost(cp_arena *arena, const rates *clusters, int64_t c,
                           const double *expected, const double *noise, const others *other,
                           const batch_range *range)
{
    const int64_t genes = clusters->mean.cols;
    double *own = CP_RAW(arena, double, genes), *own_drop = CP_RAW(arena, double, genes);
    double *lineage = CP_RAW(arena, double, genes), *lineage_drop = CP_RAW(arena, double, genes);
    for (int64_t g = 0; g < genes; g++) {
        const double rate = cp_row(&clusters->mean, c)[g];
        const double found =
            marker_level(rate) + marker_error(rate, cp_row(&clusters->noise, c)[g]);
        const double level = marker_level(expected[g]), reached = fmin(level, range->high[g]);
        const double least = level - marker_error(expected[g], noise[g]);
        const double in_reference = other->any ? other->lowest[g] - least : 0;
        const double in_batch = range->low[g] - reached;
        own[g] = other->usual[g] - least;
        own_drop[g] = level - found;
        lineage[g] = fmin(in_reference, in_batch);
        lineage_drop[g] = (in_batch < in_reference ? reached : level) - found;
    }
    const double of_lineage =
        share_gone(arena, lineage, lineage_drop, genes, OWN_MARKERS, loss_power, faint_markers);
    if (!other->any)
        return of_lineage;
    const double of_label =
        share_gone(arena, own, own_drop, genes, OWN_MARKERS, loss_power, faint_markers);
    return (of_label + of_lineage) / 2;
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
    double *gap = CP_RAW(scratch, double, genes);
    double *gain = CP_RAW(scratch, double, genes), *below = CP_RAW(scratch, double, genes);
    for (int64_t g = 0; g < genes; g++) {
        const double found = cp_row(&clusters->mean, c)[g];
        const double doubt = noise[g] / pow(1 + expected[g], 2);
        gap[g] = log((1 + found) / (1 + expected[g]));
        below[g] = log1p(expected[g]) - other->highest[g];
        gain[g] = fmax(
            0, gap[g] - sure * sqrt(doubt + cp_row(&clusters->noise, c)[g] / pow(1 + found, 2)));
    }
    const double lost = markers_lost(scratch, clusters, c, expected, noise, other, range);
    const double foreign = share_gone(scratch, below, gap, genes, FOREIGN_MARKERS, 1, 0);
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

    int64_t genes;
    const int32_t *target =
        cp_choose_expressed_in_either(scratch, clusters, reference, GENES, &genes);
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
