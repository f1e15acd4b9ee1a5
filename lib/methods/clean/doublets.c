#include "clean/doublets.h"

#include "base/order.h"
#include "clean/artificial.h"
#include "clean/perceptron.h"

#include <math.h>

enum { ROUNDS = 2, LEAST_ARTIFICIAL = 1000, ENOUGH_ARTIFICIAL = 8000 };
_Static_assert((int)CP_DOUBLET_FEATURES <= (int)CP_PERCEPTRON_INPUTS, "each feature is an input");

/* What the rate may reach where the data cannot give it, unless more is expected. */
static const double usual_most = 0.05;

/* 10x Genomics' figure is 0.8% for each 1,000 cells recovered. */
static double usual_rate(int64_t cells)
{
    return fmin(0.008 * (double)cells / 1000, 0.3);
}

static double *feature_column(cp_arena *arena, const cp_artificial *all, int column)
{
    double *value = CP_RAW(arena, double, all->features.rows);
    for (int64_t i = 0; i < all->features.rows; i++)
        value[i] = cp_row(&all->features, i)[column];
    return value;
}

typedef struct {
    const cp_artificial *all;
    const double *total;  /* of every point */
    const double *ladder; /* the totals of the artificial doublets, rising */
} sizes;

static sizes sizes_of(cp_arena *arena, const cp_artificial *all)
{
    const double *total = feature_column(arena, all, CP_LOG_TOTAL);
    double *ladder = CP_COPY(arena, double, total + all->cells, all->doublets);
    cp_sort(ladder, all->doublets);
    return (sizes){all, total, ladder};
}

/* The clearest artificial doublets lie where hardly a singlet does. */
typedef struct {
    double cells, among; /* cells in all, and those that lie there */
    double artificial, clearest;
} overlap;

/* Judges by `value` the points whose totals lie between two quantiles of the artificial ones. */
static overlap find_overlap(cp_arena *arena, const sizes *size, double from, double to,
                            const double *value)
{
    const double share_clearest = 0.3;
    const cp_artificial *all = size->all;
    const double least =
        from > 0 ? size->ladder[(int64_t)(from * (double)all->doublets)] : -INFINITY;
    const double most = to < 1 ? size->ladder[(int64_t)(to * (double)all->doublets)] : INFINITY;
    double *artificial = CP_RAW(arena, double, all->doublets);
    int64_t count = 0;
    for (int64_t i = all->cells; i < all->features.rows; i++)
        if (size->total[i] >= least && size->total[i] < most)
            artificial[count++] = value[i];
    const double limit = count ? cp_quantile(artificial, count, 1 - share_clearest) : INFINITY;
    overlap found = {.artificial = (double)count};
    for (int64_t d = 0; d < count; d++)
        found.clearest += artificial[d] >= limit;
    for (int64_t i = 0; i < all->cells; i++)
        if (size->total[i] >= least && size->total[i] < most) {
            found.cells++;
            found.among += value[i] >= limit;
        }
    cp_release(artificial);
    return found;
}

/* Within one cell type, or along one trajectory, artificial doublets fall among the real cells and
 * differ only in size. Large cells then pass for doublets, and the data cannot give their rate.
 * So this asks if the profiles of small artificial doublets stand apart from those of cells of the
 * same size, few of which are doublets at any rate. */
static bool profiles_reveal_doublets(cp_arena *arena, const sizes *size, const double *share)
{
    const overlap small = find_overlap(arena, size, 0.05, 1.0 / 3, share);
    return 3 * small.among * small.artificial <= small.cells * small.clearest;
}

/* The cells among the clearest artificial doublets, over their number if all cells were doublets:
 * the posterior mean under an exponential prior. */
static double estimate_rate(cp_arena *arena, const sizes *size, const double *log_odds,
                            double expected)
{
    const overlap found = find_overlap(arena, size, 0, 1, log_odds);
    const double possible = found.cells * found.clearest / found.artificial;
    return expected * (found.among + 1) / (expected * possible + 1);
}

/* Trains on the cells that are not suspects, and on the artificial doublets made of those. */
static void train_round(cp_arena *arena, const cp_artificial *all, cp_perceptron *model,
                        const bool *suspect, double *log_odds)
{
    int32_t *const point[2] = {CP_RAW(arena, int32_t, all->cells),
                               CP_RAW(arena, int32_t, all->doublets)};
    int64_t count[2] = {0};
    for (int32_t i = 0; i < all->cells; i++)
        if (!suspect[i])
            point[0][count[0]++] = i;
    for (int32_t d = 0; d < all->doublets; d++)
        if (!suspect[all->parent[d][0]] && !suspect[all->parent[d][1]])
            point[1][count[1]++] = (int32_t)all->cells + d;
    if (count[1] > 0) {
        cp_perceptron_train(model, point, count, log_odds);
    } else { /* hardly a cell is left, so suspicion says nothing */
        for (int32_t i = 0; i < all->features.rows; i++)
            point[i >= all->cells][i - (i >= all->cells) * all->cells] = i;
        cp_perceptron_train(model, point, (int64_t[]){all->cells, all->doublets}, log_odds);
    }
}

/* The value above which this share of the cells lies. */
static double suspect_limit(cp_arena *arena, const double *value, int64_t cells, double share)
{
    return cp_quantile(CP_COPY(arena, double, value, cells), cells, fmax(1 - share, 0.5));
}

/* The first suspects have a share of artificial neighbours above this: those lie far more densely
 * than cells do, or a rate that the user gave reaches them. Were such cells learnt as singlets,
 * any way in which real doublets differ from artificial ones would hide them. */
static double first_suspect_limit(cp_arena *arena, const cp_artificial *all, const double *share,
                                  double given_rate)
{
    const double weight = 2.5 * (double)all->doublets;
    return fmin(weight / (weight + (double)all->cells),
                suspect_limit(arena, share, all->cells, fmax(given_rate, 0)));
}

cp_status cp_score_doublets(cp_arena *arena, const cp_rows *counts,
                            const cp_doublet_options *options, cp_random random,
                            cp_doublet_scores *out)
{
    cp_arena *scratch = cp_arena_new(arena);
    const int64_t cells = counts->rows;
    const int64_t doublets = CP_MAX(cells, CP_MIN(2 * cells, ENOUGH_ARTIFICIAL));
    cp_artificial all;
    CP_TRY(cp_make_artificial(scratch, counts, options->features,
                              CP_MAX(doublets, LEAST_ARTIFICIAL), cp_random_fork(&random, 0),
                              &all));
    const double expected = options->rate < 0 ? usual_rate(cells) : options->rate;
    const sizes size = sizes_of(scratch, &all);
    /* Until there is a classifier, the share of artificial neighbours stands in for it. */
    double *log_odds = feature_column(scratch, &all, CP_WIDE_SHARE), rate = 0;
    const bool revealed = profiles_reveal_doublets(scratch, &size, log_odds);
    cp_perceptron *model = cp_perceptron_new(scratch, &all.features, cp_random_fork(&random, 1));
    bool *suspect = CP_NEW(scratch, bool, cells);
    double limit = first_suspect_limit(scratch, &all, log_odds, options->rate);
    for (int round = 0; round < ROUNDS; round++) {
        for (int64_t i = 0; revealed && i < cells; i++)
            suspect[i] |= log_odds[i] > limit;
        train_round(scratch, &all, model, suspect, log_odds);
        rate = fmin(estimate_rate(scratch, &size, log_odds, expected),
                    revealed ? 0.4 : fmax(expected, usual_most));
        limit = suspect_limit(scratch, log_odds, cells, 1.25 * rate); /* a margin for its error */
    }

    /* Bayes' rule. If no suspects were left out, the odds are against all cells and not singlets;
     * a doublet is then the likelier where rate * odds is above a half. */
    const double rest = revealed ? 1 - rate : 0.5;
    *out = (cp_doublet_scores){CP_RAW(arena, double, cells), expected, rate};
    for (int64_t i = 0; i < cells; i++)
        out->score[i] = rate / (rate + rest * exp(-log_odds[i]));
    cp_arena_free(scratch);
    return CP_OK;
}
