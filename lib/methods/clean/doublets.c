#include "clean/doublets.h"

#include "base/order.h"
#include "clean/artificial.h"
#include "clean/perceptron.h"

#include <math.h>

enum { ROUNDS = 2, LEAST_ARTIFICIAL = 1000, ENOUGH_ARTIFICIAL = 8000 };

/* What the rate may reach where the data cannot give it, unless more is expected. */
static const double usual_most = 0.05;

/* 10x Genomics' figure is 0.8% for each 1,000 cells recovered. */
static double usual_rate(int64_t cells)
{
    return fmin(0.008 * (double)cells / 1000, 0.3);
}

/* A value for the cells and for the artificial doublets, each sorted. */
typedef struct {
    double *real, *artificial;
    int64_t cells, doublets;
} ranking;

/* Of the points that `among` flags, or of all if it is NULL. */
static ranking rank_values(cp_arena *arena, const cp_artificial *all, const double *value,
                           const bool *among)
{
    ranking ranks = {CP_RAW(arena, double, all->cells), CP_RAW(arena, double, all->doublets), 0, 0};
    for (int64_t i = 0; i < all->features.rows; i++)
        if (!among || among[i])
            *(i < all->cells ? ranks.real + ranks.cells++ : ranks.artificial + ranks.doublets++) =
                value[i];
    cp_sort(ranks.real, ranks.cells);
    cp_sort(ranks.artificial, ranks.doublets);
    return ranks;
}

static double count_above(const double *sorted, int64_t count, double limit)
{
    return (double)(count - cp_count_up_to(sorted, count, limit));
}

/* The clearest artificial doublets lie where hardly a singlet does. Gives the number of cells
 * among them, and the number that there would be if all cells were doublets. */
static void count_among_clearest(const ranking *ranks, double *found, double *possible)
{
    const double clearest = 0.3;
    const double least = ranks->artificial[(int64_t)((1 - clearest) * (double)ranks->doublets)];
    const double limit = nextafter(least, -INFINITY);
    *found = count_above(ranks->real, ranks->cells, limit);
    *possible = count_above(ranks->artificial, ranks->doublets, limit) * (double)ranks->cells /
                (double)ranks->doublets;
}

static double *feature_column(cp_arena *arena, const cp_artificial *all, int column)
{
    double *value = CP_RAW(arena, double, all->features.rows);
    for (int64_t i = 0; i < all->features.rows; i++)
        value[i] = cp_row(&all->features, i)[column];
    return value;
}

/* Within one cell type, or along one trajectory, artificial doublets fall among the real cells and
 * differ only in size. Large cells then pass for doublets, and the data cannot give their rate.
 * So this asks if the profiles of small artificial doublets stand apart from those of cells of the
 * same size, few of which are doublets at any rate. */
static bool profiles_reveal_doublets(cp_arena *arena, const cp_artificial *all)
{
    const double *total = feature_column(arena, all, CP_LOG_TOTAL);
    const double *sorted = rank_values(arena, all, total, NULL).artificial;
    bool *alike = CP_RAW(arena, bool, all->features.rows);
    for (int64_t i = 0; i < all->features.rows; i++)
        alike[i] = total[i] >= sorted[all->doublets / 20] && total[i] <= sorted[all->doublets / 3];
    const ranking ranks = rank_values(arena, all, feature_column(arena, all, CP_WIDE_SHARE), alike);
    double found, possible;
    count_among_clearest(&ranks, &found, &possible);
    return found <= possible / 3;
}

/* The posterior mean under an exponential prior. */
static double estimate_rate(const ranking *ranks, double expected, double most)
{
    double found, possible;
    count_among_clearest(ranks, &found, &possible);
    return fmin((found + 1) / (possible + 1 / expected), most);
}

/* Trains on the cells up to the limit, and on the artificial doublets made of those. */
static void train_round(cp_arena *arena, const cp_artificial *all, cp_perceptron *model,
                        double limit, double *log_odds)
{
    int32_t *const point[2] = {CP_RAW(arena, int32_t, all->cells),
                               CP_RAW(arena, int32_t, all->doublets)};
    int64_t count[2] = {0};
    for (int32_t i = 0; i < all->cells; i++)
        if (log_odds[i] <= limit)
            point[0][count[0]++] = i;
    for (int32_t d = 0; d < all->doublets; d++)
        if (fmax(log_odds[all->parent[d][0]], log_odds[all->parent[d][1]]) <= limit)
            point[1][count[1]++] = (int32_t)all->cells + d;
    cp_perceptron_train(model, point, count, log_odds);
}

/* The log odds above which cells are left out of the next round: half as many again as are
 * thought to be doublets, since one that stays is learnt as a singlet. */
static double suspect_limit(const ranking *ranks, double rate)
{
    return ranks->real[ranks->cells - 1 - (int64_t)(fmin(1.5 * rate, 0.4) * (double)ranks->cells)];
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
    const bool revealed = profiles_reveal_doublets(scratch, &all);
    cp_perceptron *model = cp_perceptron_new(scratch, &all.features, cp_random_fork(&random, 1));
    double *log_odds = CP_NEW(scratch, double, all.features.rows), limit = INFINITY, rate = 0;
    for (int round = 0; round < ROUNDS; round++) {
        train_round(scratch, &all, model, limit, log_odds);
        const ranking ranks = rank_values(scratch, &all, log_odds, NULL);
        rate = expected > 0
                   ? estimate_rate(&ranks, expected, revealed ? 0.5 : fmax(expected, usual_most))
                   : 0;
        limit = revealed ? suspect_limit(&ranks, rate) : INFINITY;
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
