/* Clusters of a graph without a chosen resolution: the consensus of Leiden runs at several. */
#ifndef CP_GRAPH_CLUSTER_H
#define CP_GRAPH_CLUSTER_H

#include "graph/consensus.h"
#include "graph/leiden.h"

typedef struct {
    double lowest, highest; /* resolutions */
    int runs;               /* evenly spaced between them */
    int iterations;
    cp_consensus_options consensus;
    /* Markers need clusters to contrast. With fewer than `least_clusters`, the resolutions are
     * doubled, at most `doublings` times, while that finds structure. */
    int least_clusters, doublings;
} cp_cluster_options;

#define CP_CLUSTER_DEFAULTS                                                                        \
    ((cp_cluster_options){.lowest = 0.1,                                                           \
                          .highest = 0.5,                                                          \
                          .runs = 5,                                                               \
                          .iterations = CP_LEIDEN_ITERATIONS,                                      \
                          .consensus = {.least_share = 0.01},                                      \
                          .least_clusters = 3,                                                     \
                          .doublings = 2})

typedef struct {
    cp_consensus_result consensus;
    int runs; /* that it rests on; the arrays have a value for each */
    double *resolution;
    int32_t *communities;
} cp_clustering;

cp_status cp_cluster(cp_arena *arena, const cp_sparse *graph, const cp_cluster_options *options,
                     cp_random random, cp_clustering *out);

/* Modularity overlooks clusters below a size that falls with the resolution, so at a given one
 * a small batch is cut more coarsely than a large. This multiplies the resolutions by
 * small / cells, but by no less than 1 and no more than 2. */
cp_cluster_options cp_finer_if_small(cp_cluster_options options, int64_t cells, int64_t small);

#endif
