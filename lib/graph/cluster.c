#include "graph/cluster.h"

/* The consensus of the runs at `scale` times the given resolutions. */
static cp_status cluster_at(cp_arena *arena, const cp_sparse *graph,
                            const cp_cluster_options *options, double scale, cp_random random,
                            cp_clustering *out)
{
    const int runs = options->runs;
    const double step = runs > 1 ? (options->highest - options->lowest) / (runs - 1) : 0;
    cp_arena *scratch = cp_arena_new(arena);
    cp_labels *partition = CP_RAW(scratch, cp_labels, runs);
#pragma omp parallel for schedule(dynamic)
    for (int r = runs - 1; r >= 0; r--) {
        out->resolution[r] = scale * (options->lowest + r * step);
        partition[r] = cp_leiden(scratch, graph, out->resolution[r], options->iterations,
                                 cp_random_fork(&random, (uint64_t)r));
        out->communities[r] = partition[r].levels;
    }
    CP_TRY(cp_consensus(arena, partition, runs, &options->consensus, &out->consensus));
    cp_arena_free(scratch);
    return CP_OK;
}

cp_status cp_cluster(cp_arena *arena, const cp_sparse *graph, const cp_cluster_options *options,
                     cp_random random, cp_clustering *out)
{
    out->runs = options->runs;
    out->resolution = CP_NEW(arena, double, options->runs);
    out->communities = CP_NEW(arena, int32_t, options->runs);
    for (int doubled = 0; doubled <= options->doublings; doubled++) {
        CP_TRY(cluster_at(arena, graph, options, 1 << doubled, random, out));
        if (out->consensus.chosen >= options->least_clusters)
            break;
    }
    return CP_OK;
}
