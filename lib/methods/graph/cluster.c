#include "graph/cluster.h"

/* Below this plain modularity, a partition has only shattered a graph that has no structure, such
 * as that of a tiny batch or of identical cells. */
static const double least_modularity = 0.05;

static double resolution_of(const cp_cluster_options *options, int doubled, int run)
{
    const double along = options->runs > 1 ? (double)run / (options->runs - 1) : 0;
    return (1 << doubled) * (options->lowest + along * (options->highest - options->lowest));
}

static cp_labels *run_all(cp_arena *arena, const cp_sparse *graph,
                          const cp_cluster_options *options, int doubled, cp_random random)
{
    cp_labels *partition = CP_RAW(arena, cp_labels, options->runs);
#pragma omp parallel for schedule(dynamic) if (options->runs > 1)
    for (int r = options->runs - 1; r >= 0; r--)
        partition[r] = cp_leiden(arena, graph, resolution_of(options, doubled, r),
                                 options->iterations, cp_random_fork(&random, (uint64_t)r));
    return partition;
}

cp_status cp_cluster(cp_arena *arena, const cp_sparse *graph, const cp_cluster_options *options,
                     cp_random random, cp_clustering *out)
{
    const int runs = options->runs;
    *out = (cp_clustering){.runs = runs,
                           .resolution = CP_NEW(arena, double, runs),
                           .communities = CP_NEW(arena, int32_t, runs)};
    cp_arena *scratch = cp_arena_new(arena);
    for (int doubled = 0; doubled <= options->doublings; doubled++) {
        const cp_labels *partition = run_all(scratch, graph, options, doubled, random);
        const cp_labels *finest = &partition[runs - 1];
        if (doubled > 0 && finest->levels > 1 && cp_modularity(graph, finest, 1) < least_modularity)
            break;
        CP_TRY(cp_consensus(arena, partition, runs, &options->consensus, &out->consensus));
        for (int r = 0; r < runs; r++) {
            out->resolution[r] = resolution_of(options, doubled, r);
            out->communities[r] = partition[r].levels;
        }
        if (out->consensus.chosen >= options->least_clusters)
            break;
    }
    cp_arena_free(scratch);
    return CP_OK;
}

cp_cluster_options cp_finer_if_small(cp_cluster_options options, int64_t cells, int64_t small)
{
    const double factor = CP_MIN(2, CP_MAX(1, (double)small / (double)cells));
    options.lowest *= factor;
    options.highest *= factor;
    return options;
}
