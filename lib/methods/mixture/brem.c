#include "mixture/brem.h"

#include "graph/snn.h"
#include "linalg/kmeans.h"
#include "mixture/batches.h"
#include "mixture/chains.h"
#include "mixture/confidence.h"
#include "mixture/density.h"
#include "mixture/source_weight.h"

#include <math.h>

enum { SPACE_DRAWS, START_DRAWS, CHAIN_DRAWS, HALVING_DRAWS };
/* Fine enough to give a type of half a percent its own component. */
enum { CELLS_FOR_A_COMPONENT = 20, FEWEST_COMPONENTS = 8, MOST_COMPONENTS = 64 };

/* What spare components must add to the held-out log likelihood of a cell. */
#define LEAST_GAIN 0.2
/* How many times the usual mixing is allowed between types that the likelihood tells apart. The
 * halves of one simulated type mix six times as much or more. */
#define OVERLAP_LENIENCY 3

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
    return cp_search_fit(arena, &work->sample, &space->unweighted, components,
                         &work->options.search, draws(work, START_DRAWS), trace);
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
    if (clusters && work->options.mcmc)
        return clusters;
    const int64_t fine = CP_MIN(cells / CELLS_FOR_A_COMPONENT, MOST_COMPONENTS);
    return (int)CP_MIN(CP_MAX(fine, CP_MAX(2 * clusters + 2, FEWEST_COMPONENTS)), cells);
}

/* Components straight from k-means in the joint space. EM would weigh all counts alike, and so
 * spend them on the states of whichever source has the most. */
static cp_fit cut_finely(const task *work, const cp_space *space, int components)
{
    const cp_search_options *options = &work->options.search;
    const cp_dense sample = cp_row_range(&space->points, 0, work->sample.cells);
    const cp_kmeans_result groups =
        cp_kmeans(work->arena, &sample, components, CP_START_ROUNDS, draws(work, START_DRAWS));
    return cp_fit_groups(work->arena, &work->sample, groups.nearest, components, options->sigma2,
                         options->pseudocount);
}

static void settle(const task *work, int clusters, cp_fit *fit)
{
    *fit = on_all_cells(work->arena, work, *fit);
    cp_settle(work->arena, work->data, fit, work->options.settle, clusters);
}

static cp_fit sample_posterior(const task *work, const cp_space *space, int components,
                               cp_trace *trace)
{
    const cp_brem_options *options = &work->options;
    const cp_fit *start =
        cp_make_starts(work->arena, work->data, &space->unweighted, components, options->chains,
                       &options->search, draws(work, START_DRAWS));
    return cp_run_chains(work->arena, work->data, start, options->chains, options->sweeps,
                         (int)(options->burn_in * options->sweeps), draws(work, CHAIN_DRAWS),
                         trace);
}

static cp_sparse link_cells(cp_arena *arena, const cp_dense *points, int neighbours)
{
    const int k = neighbours ? neighbours : cp_snn_neighbours_for(points->rows);
    const cp_neighbours near = cp_knn(arena, points, k - 1, CP_SEARCH_AUTO);
    cp_sparse graph = cp_snn(arena, &near, CP_SNN_PRUNE);
    cp_link_small_components(arena, &near, &graph);
    return graph;
}

/* Each cell's total in the first source that is not antibodies, or NULL. */
static const float *depths(cp_arena *arena, const cp_mixture_data *data)
{
    for (const cp_mixture_source *source = data->source; source < data->source + data->sources;
         source++)
        if (!source->dense) {
            float *depth = CP_RAW(arena, float, data->cells);
            for (int64_t j = 0; j < data->cells; j++)
                depth[j] = (float)source->total[j];
            return depth;
        }
    return NULL;
}

static cp_cluster_tree join_components(const task *work, const cp_join_input *input,
                                       const cp_fit *fit, double leniency)
{
    cp_join_options options = work->options.joins;
    options.most_mixing *= work->options.resolution * leniency;
    const cp_labels components = {.count = work->data->cells,
                                  .levels = fit->model.components,
                                  .code = cp_fit_components(work->arena, fit)};
    return cp_join_clusters(work->arena, input, &components, &options);
}

/* The fit with spare components, as one with a component for each cluster must match it. */
typedef struct {
    const cp_mixture *model;
    double heldout; /* log likelihood, under the model's source weights */
} rival;

static rival weigh_sources(const task *work, const cp_space *space, cp_fit *fit)
{
    if (!work->options.equal_weights) {
        const cp_heldout_scores scores = cp_score_heldout(work->arena, &work->sample, fit);
        cp_weigh_sources(&fit->model, &scores, cp_fit_components(work->arena, fit), space->share);
    }
    return (rival){&fit->model, cp_score_heldout(work->arena, &work->sample, fit).loglik};
}

typedef struct {
    cp_fit fit;
    cp_trace trace;
    double heldout;
} plain_fit;

/* It is judged under the rival's weights, or it would win by explaining a source of mere noise. */
static plain_fit fit_plainly(const task *work, const cp_space *space, int components,
                             const rival *other)
{
    plain_fit found;
    found.fit = search(work->arena, work, space, components, &found.trace);
    cp_fit weighed = found.fit;
    weighed.model.source =
        CP_COPY(work->arena, cp_source_model, found.fit.model.source, work->data->sources);
    for (int s = 0; s < work->data->sources; s++)
        weighed.model.source[s].source_weight = other->model->source[s].source_weight;
    found.heldout = cp_score_heldout(work->arena, &work->sample, &weighed).loglik;
    return found;
}

/* Where a type really is one Dirichlet, spare components only straddle the borders between types,
 * and no joining mends that. So a fit with one for each cluster takes over unless it explains
 * held-out cells clearly worse. The likelihood is then a fair judge of K too, and sees types that
 * overlap too much for the graph alone: if `k_is_free`, K rises while that clearly gains. */
static void try_plain_fit(const task *work, const cp_join_input *input, const rival *other,
                          bool k_is_free, cp_brem_result *out)
{
    const double clear = LEAST_GAIN * (double)work->sample.cells;
    plain_fit best = fit_plainly(work, &out->space, out->cut, other);
    out->trace = best.trace;
    if (other->heldout - best.heldout >= clear)
        return;
    for (; k_is_free && out->cut < other->model->components; out->cut++) {
        const plain_fit next = fit_plainly(work, &out->space, out->cut + 1, other);
        if (next.heldout - best.heldout < clear)
            break;
        const cp_fit whole = on_all_cells(work->arena, work, next.fit);
        if (join_components(work, input, &whole, OVERLAP_LENIENCY).clusters <= out->cut)
            break;
        best = next;
    }
    out->fit = best.fit;
    out->trace = best.trace;
    settle(work, out->cut, &out->fit);
    out->tree = join_components(work, input, &out->fit, 1);
}

/* Sets the result's fit, tree and cells. `clusters` is 0 if their number is free. */
static cp_status find_clusters(task *work, int clusters, cp_brem_result *out)
{
    const cp_brem_options *options = &work->options;
    const int components = count_components(work, clusters);
    const bool usual = !options->mcmc && !options->components;
    rival spare = {&out->fit.model, 0};
    if (options->mcmc) {
        out->fit = sample_posterior(work, &out->space, components, &out->trace);
    } else {
        /* Levelled starts hide outlying cells, which spare components are there to catch. */
        work->options.search.level = usual || components == clusters;
        out->fit = usual ? cut_finely(work, &out->space, components)
                         : search(work->arena, work, &out->space, components, &out->trace);
        if (usual || components > clusters)
            spare = weigh_sources(work, &out->space, &out->fit);
        settle(work, clusters, &out->fit);
    }
    if (work->data->batches > 1)
        CP_TRY(make_space(work, &out->fit.model, &out->space));

    const cp_sparse graph = link_cells(work->arena, &out->space.points, options->joins.neighbours);
    const cp_join_input input = {&graph, &out->space.points, depths(work->arena, work->data)};
    out->tree = join_components(work, &input, &out->fit, 1);
    out->cut = clusters ? clusters : out->tree.clusters;
    if (usual)
        try_plain_fit(work, &input, &spare, !clusters, out);
    const cp_grouping grouping = {out->fit.model.components, out->cut,
                                  cp_leaf_clusters(work->arena, &out->tree, out->cut)};
    out->cells = cp_assign_cells(work->arena, &out->fit, &grouping, options->vague);
    return CP_OK;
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
    CP_TRY(find_clusters(&work, clusters, out));
    judge_clusters(&work, out);
    return CP_OK;
}
