/* The first-round clusters of every batch, and the matches between them. */
#ifndef CP_PLOT_MATCHES_H
#define CP_PLOT_MATCHES_H

#include "stream/values.h"

typedef struct {
    /* For each cluster. */
    cp_labels batches;
    const char **cluster;
    int32_t *cells;
    bool *matched;
    int32_t *set;    /* the first of the clusters that matches connect it to */
    cp_index *names; /* numbers them by "BATCH:CLUSTER", as "obs/batch_cluster" has it */
    /* For each match. */
    cp_labels evidence;
    int32_t *end[2];
    double *similarity;
    double *probability; /* NULL in a stream of release 0.1.0 */
} cp_match_graph;

/* A match less probable than this is called doubtful. */
#define CP_DOUBTFUL_MATCH 0.8

/* Reads the tables "clusters" and "matches". */
cp_status cp_get_match_graph(cp_block *block, cp_match_graph *out);

#endif
