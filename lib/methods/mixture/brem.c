#include "mixture/brem.h"

#include "mixture/batches.h"
#include "mixture/chains.h"
#include "mixture/confidence.h"
#include "mixture/density.h"
#include "mixture/heldout.h"

#include <math.h>

enum { SPACE_DRAWS, START_DRAWS, CHAIN_DRAWS, HALVING_DRAWS };
enum { LEAST_FREE_COMPONENTS = 8, MOST_FREE_COMPONENTS = 40 };

/* What spare components must add to the held-out log likelihood of a cell. */
#define LEAST_GAIN 0.2

typedef struct {
    cp_arena *arena;
    const cp_mixture_data *data;
    cp_mixture_data sample;
    cp_brem_options options;
    cp_random random;
} task;

static cp_random draws(const task *work, int purpose)
{
    return cp_random_fork(&work->random, (uint64_t)purpose);
}

static cp_status make_space(const task *work, const cp_mixture *model, cp_space *out)
{
    return cp_joint_space(work->arena, work->data, model, work->options.dims, work->sample.cells,
                          draws(work, SPACE_DRAWS), out);
}

static cp_fit search(cp_arena *arena, const task *work, const cp_space *space, int components,
                     cp_trace *trace)
{
    return cp_search_fit(arena, &work->sample, &space->points, components, &work->options.search,
                         draws(work, START_DRAWS), trace);
}

static cp_fit on_all_cells(cp_arena *arena, const task *work, cp_fit fit)
{
    return work->sample.cells < work->data->cells ? cp_fit_extend(arena, work->data, &fit) : fit;
}

static cp_selection select_k(const task *work, const cp_space *space)
{
    const int count = work->options.most_clusters - work->options.least_clusters + 1;
    cp_selection table = {.count = count, .k = CP_NEW(work->arena, int32_t, count)};
    double **columns[] = {&table.loglik, &table.parameters, &table.aic, &table.bic};
    for (int c = 0; c < CP_LENGTH(columns); c++)
        *columns[c] = CP_NEW(work->arena, double, count);

    for (int row = 0; row < count; row++) {
        cp_arena *scratch = cp_arena_new(work->arena);
        cp_trace trace;
        table.k[row] = work->options.least_clusters + row;
        cp_fit fit =
            on_all_cells(scratch, work, search(scratch, work, space, table.k[row], &trace));
        for (int round = 0; round < 2 && work->sample.cells < work->data->cells; round++)
            cp_em_round(scratch, work->data, &fit);
        const double parameters = (double)cp_mixture_parameters(&fit.model);
        table.loglik[row] = fit.loglik;
        table.parameters[row] = parameters;
        table.aic[row] = 2 * parameters - 2 * fit.loglik;
        table.bic[row] = log((double)work->data->cells) * parameters - 2 * fit.loglik;
        if (table.bic[row] < table.bic[table.best])
            table.best = row;
        cp_arena_free(scratch);
    }
    return table;
}

/* `clusters` is 0 if their number is free. */
static int count_components(const task *work, int clusters)
{
    const int64_t cells = work->sample.cells;
    if (work->options.components)
        return work->options.components;
    if (clusters)
        return work->options.mcmc ? clusters : (int)CP_MIN(2 * (int64_t)clusters + 2, cells);
    const int64_t wanted = CP_MAX(llround(sqrt((double)cells) / 2), LEAST_FREE_COMPONENTS);
    return (int)CP_MIN(CP_MIN(wanted, MOST_FREE_COMPONENTS), cells);
}

/* Where a type really is one Dirichlet, spare components only straddle the borders between types,
 * and no joining mends that. So a fit with `fewer` takes over unless it explains held-out cells
 * worse. Returns whether it did. */
static bool make_do_with(const task *work, int fewer, cp_brem_result *out)
{
    task lighter = *work;
    lighter.options.search.starts = (work->options.search.starts + 1) / 2;
    cp_trace trace;
    const cp_fit plain = search(work->arena, &lighter, &out->space, fewer, &trace);
    const double gain = cp_heldout_loglik(work->arena, &work->sample, &out->fit) -
                        cp_heldout_loglik(work->arena, &work->sample, &plain);
    if (gain >= LEAST_GAIN * (double)work->sample.cells)
        return false;
    out->fit = plain;
    out->trace = trace;
    return true;
}

/* With K free, the fewest that will do are found by bisection, unless half are already too few. */
static void drop_spare_components(const task *work, int clusters, cp_brem_result *out)
{
    const int fewer = clusters ? clusters : out->fit.model.components / 2;
    if (!fewer || !make_do_with(work, fewer, out) || clusters)
        return;
    for (int too_few = 0; too_few + 1 < out->fit.model.components;) {
        const int middle = (too_few + out->fit.model.components) / 2;
        if (!make_do_with(work, middle, out))
            too_few = middle;
    }
}

static void maximise(const task *work, int clusters, int components, cp_brem_result *out)
{
    const cp_brem_options *options = &work->options;
    /* Levelled starts hide outlying cells, which is what spare components are there to catch. */
    task first = *work;
    first.options.search.level = components == clusters;
    out->fit = search(work->arena, &first, &out->space, components, &out->trace);
    if (!options->components)
        drop_spare_components(work, clusters, out);
    out->fit = on_all_cells(work->arena, work, out->fit);
    const bool weigh = !options->equal_weights && components > clusters;
    cp_settle(work->arena, work->data, &out->fit,
              &(cp_settle_options){options->settle, clusters, weigh});
}

static cp_fit sample_posterior(const task *work, const cp_space *space, int components,
                               cp_trace *trace)
{
    const cp_brem_options *options = &work->options;
    const cp_fit *start =
        cp_make_starts(work->arena, work->data, &space->points, components, options->chains,
                       &options->search, draws(work, START_DRAWS));
    return cp_run_chains(work->arena, work->data, start, options->chains, options->sweeps,
                         (int)(options->burn_in * options->sweeps), draws(work, CHAIN_DRAWS),
                         trace);
}

static void make_clusters(const task *work, int clusters, cp_brem_result *out)
{
    const cp_brem_options *options = &work->options;
    const cp_dense sample = cp_row_range(&out->space.points, 0, work->sample.cells);
    const cp_neighbours near = cp_knn(work->arena, &sample, options->neighbours, CP_SEARCH_AUTO);
    const double variance = work->data->sources; /* see space.h */
    out->joins = cp_join_components(work->arena, cp_fit_components(work->arena, &out->fit),
                                    out->fit.model.components, &out->space.points, &near,
                                    options->slack, variance);
    out->join_limit = cp_join_limit(&out->joins, variance) / options->resolution;
    const int step = clusters ? CP_MAX(out->joins.steps - clusters, 0)
                              : cp_step_within(&out->joins, out->join_limit);
    out->cells = cp_assign_cells(work->arena, &out->fit, &out->joins.grouping[step], options->minor,
                                 options->vague);
}

static void judge_clusters(const task *work, cp_brem_result *out)
{
    const cp_labels *clusters = &out->cells.clusters;
    out->confidence =
        cp_confidence(work->arena, work->data, &out->fit.model, &out->cells.grouping,
                      clusters->code, out->cells.log_odds, draws(work, HALVING_DRAWS));
    out->evidence = CP_NEW(work->arena, cp_evidence, work->data->sources);
    for (int s = 0; s < work->data->sources; s++)
        out->evidence[s] =
            cp_source_evidence(work->arena, &out->space, s, clusters->code, clusters->levels);
}

cp_status cp_brem(cp_arena *arena, const cp_mixture_data *data, const cp_brem_options *options,
                  cp_random random, cp_brem_result *out)
{
    const int most = CP_MAX(options->most_clusters, options->components);
    if (most > data->cells)
        return cp_fail("%d %s are more than the %lld cells", most,
                       most == options->most_clusters ? "clusters" : "components",
                       (long long)data->cells);
    cp_mixture_data whole = *data;
    task work = {arena, &whole, cp_first_cells(data, CP_MAX(options->sample, most)), *options,
                 random};
    if (options->no_random_effect)
        work.options.search.sigma2 = 0;

    *out = (cp_brem_result){0};
    if (data->batches > 1) {
        CP_TRY(cp_first_factors(arena, &work.sample, options->dims, draws(&work, SPACE_DRAWS),
                                &work.sample.source));
        whole.source = work.sample.source;
    }
    CP_TRY(make_space(&work, NULL, &out->space));
    int clusters = options->least_clusters;
    if (options->most_clusters > clusters) {
        out->selection = select_k(&work, &out->space);
        clusters = out->selection.k[out->selection.best];
    }
    const int components = count_components(&work, clusters);
    if (options->mcmc)
        out->fit = sample_posterior(&work, &out->space, components, &out->trace);
    else
        maximise(&work, clusters, components, out);
    if (data->batches > 1)
        CP_TRY(make_space(&work, &out->fit.model, &out->space));
    make_clusters(&work, clusters, out);
    judge_clusters(&work, out);
    return CP_OK;
}
