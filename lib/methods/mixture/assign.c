#include "mixture/assign.h"

#include "base/order.h"
#include "mixture/density.h"

#include <math.h>

static void join_posterior(const cp_fit *fit, const cp_grouping *grouping, int64_t j,
                           double *joined)
{
    cp_join_scores(grouping, fit->log_posterior + j * grouping->components, joined);
    cp_normalise_scores(joined, grouping->clusters);
}

static int home_of(const cp_fit *fit, const cp_labels *cells, int component)
{
    double mass[CP_MAX_COMPONENTS] = {0};
    for (int64_t j = 0; j < cells->count; j++)
        mass[cells->code[j]] += exp(fit->log_posterior[j * fit->model.components + component]);
    return cp_best_score(mass, cells->levels);
}

/* Numbers by size the clusters that are some cell's `best`, and moves every component into one. */
static cp_labels regroup(cp_arena *arena, const cp_fit *fit, const int32_t *best,
                         cp_grouping *grouping)
{
    const cp_labels cells = cp_labels_by_size(arena, best, fit->model.cells);
    int32_t renumbered[CP_MAX_COMPONENTS];
    for (int c = 0; c < CP_MAX_COMPONENTS; c++)
        renumbered[c] = -1;
    for (int64_t j = 0; j < cells.count; j++)
        renumbered[best[j]] = cells.code[j];
    for (int k = 0; k < grouping->components; k++) {
        const int32_t old = grouping->cluster[k], now = old < 0 ? -1 : renumbered[old];
        grouping->cluster[k] = now < 0 ? home_of(fit, &cells, k) : now;
    }
    grouping->clusters = cells.levels;
    return cells;
}

static cp_labels choose_clusters(cp_arena *arena, const cp_fit *fit, cp_grouping *grouping)
{
    int32_t *best = cp_fit_components(arena, fit);
    for (int64_t j = 0; j < fit->model.cells; j++)
        best[j] = grouping->cluster[best[j]];
    regroup(arena, fit, best, grouping);
    for (;;) {
#pragma omp parallel for
        for (int64_t j = 0; j < fit->model.cells; j++) {
            double joined[CP_MAX_COMPONENTS];
            join_posterior(fit, grouping, j, joined);
            best[j] = cp_best_score(joined, grouping->clusters);
        }
        const int before = grouping->clusters;
        const cp_labels cells = regroup(arena, fit, best, grouping);
        if (cells.levels == before)
            return cells;
    }
}

static int32_t likeliest_within(const cp_fit *fit, const cp_grouping *grouping, int cluster,
                                int64_t j)
{
    const double *posterior = fit->log_posterior + j * grouping->components;
    int32_t best = -1;
    for (int32_t k = 0; k < grouping->components; k++)
        if (grouping->cluster[k] == cluster && (best < 0 || posterior[k] > posterior[best]))
            best = k;
    return best;
}

static void describe_cell(const cp_fit *fit, const cp_assignment *all, int64_t j)
{
    const int clusters = all->grouping.clusters, own = all->clusters.code[j];
    double joined[CP_MAX_COMPONENTS];
    join_posterior(fit, &all->grouping, j, joined);
    all->component[j] = likeliest_within(fit, &all->grouping, own, j);
    const double top = joined[own];
    joined[own] = -INFINITY;
    all->probability[j] = exp(top);
    all->log_odds[j] = clusters > 1 ? top - cp_log_total(joined, clusters) : CP_SURE_LOG_ODDS;
    for (int c = 0; c < clusters; c++) {
        const double p = c == own ? all->probability[j] : exp(joined[c]);
        cp_row(&all->probabilities, j)[c] = (float)p;
        cp_row(&all->all_log_odds, j)[c] =
            (float)(c == own ? all->log_odds[j] : joined[c] - log1p(-p));
    }
}

cp_assignment cp_assign_cells(cp_arena *arena, const cp_fit *fit, const cp_grouping *grouping,
                              double vague_share)
{
    const int64_t cells = fit->model.cells;
    cp_assignment all = {
        .grouping = *grouping,
        .component = CP_RAW(arena, int32_t, cells),
        .probability = CP_RAW(arena, double, cells),
        .log_odds = CP_RAW(arena, double, cells),
        .vague = CP_NEW(arena, bool, cells),
    };
    all.grouping.cluster = CP_COPY(arena, int32_t, grouping->cluster, grouping->components);
    all.clusters = choose_clusters(arena, fit, &all.grouping);
    all.probabilities = cp_dense_new(arena, cells, all.clusters.levels);
    all.all_log_odds = cp_dense_new(arena, cells, all.clusters.levels);
#pragma omp parallel for
    for (int64_t j = 0; j < cells; j++)
        describe_cell(fit, &all, j);

    const int64_t vague = all.clusters.levels > 1 ? llround(vague_share * (double)cells) : 0;
    const int32_t *order = cp_order(arena, all.log_odds, cells);
    for (int64_t rank = 0; rank < vague; rank++)
        all.vague[order[rank]] = true;
    return all;
}
