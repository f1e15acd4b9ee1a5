#include "graph/cluster.h"

cp_status cp_cluster(cp_arena *arena, const cp_sparse *graph, const cp_cluster_options *options,
                     cp_random random, cp_clustering *out)
{
    const int runs = options->runs;
    *out = (cp_clustering){.runs = runs,
                           .resolution = CP_NEW(arena, double, runs),
                           .communities = CP_NEW(arena, int32_t, runs)};
    cp_arena *scratch = cp_arena_new(arena);
    cp_labels *partition = CP_RAW(scratch, cp_labels, runs);
#pragma omp parallel for schedule(dynamic) if (runs > 1)
    for (int r = runs - 1; r >= 0; r--) {
        const double along = runs > 1 ? (double)r / (runs - 1) : 0;
        out->resolution[r] = options->lowest + along * (options->highest - options->lowest);
        partition[r] = cp_leiden(scratch, graph, out->resolution[r], options->iterations,
                                 cp_random_fork(&random, (uint64_t)r));
        out->communities[r] = partition[r].levels;
    }
    cp_consensus_options consensus = {.least_share = options->least_share};
    for (int r = 0; r < runs && options->least_share == 0; r++)
        consensus.clusters = CP_MAX(consensus.clusters, out->communities[r]);
    CP_TRY(cp_consensus(arena, partition, runs, &consensus, &out->consensus));
    cp_arena_free(scratch);
    return CP_OK;
}
