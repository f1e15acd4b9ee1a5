/* The consensus of Leiden runs at several resolutions. */
#ifndef CP_GRAPH_CLUSTER_H
#define CP_GRAPH_CLUSTER_H

#include "graph/consensus.h"
#include "graph/leiden.h"

typedef struct {
    double lowest, highest; /* resolutions */
    int runs;               /* evenly spaced between them */
    int iterations;
    /* The consensus has a cluster for each singular value above this share of their sum, as in
     * scMC. With 0 it has as many as the run that found the most. */
    double least_share;
} cp_cluster_options;

/* A cut finer than any cell type, for cp_join_clusters. After the joins, more runs or iterations
 * gave neither better nor steadier clusters. */
#define CP_CLUSTER_DEFAULTS                                                                        \
    ((cp_cluster_options){.lowest = 3, .highest = 4, .runs = 2, .iterations = 1})

typedef struct {
    cp_consensus_result consensus;
    int runs; /* the arrays have a value for each */
    double *resolution;
    int32_t *communities;
} cp_clustering;

cp_status cp_cluster(cp_arena *arena, const cp_sparse *graph, const cp_cluster_options *options,
                     cp_random random, cp_clustering *out);

#endif
