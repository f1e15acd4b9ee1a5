/* Neighbours, graphs and clusterings as frames of a block. */
#ifndef CP_GRAPH_FRAMES_H
#define CP_GRAPH_FRAMES_H

#include "graph/cluster.h"
#include "graph/joins.h"
#include "graph/knn.h"
#include "stream/components.h"

/* The embedding that a user means, with its components weighted by their signal if `denoise` is
 * set and that is known. Reads "obsm/" and CP_SIGNAL_FRAMES. */
cp_status cp_get_search_space(cp_block *block, const char *wanted, bool denoise, cp_dense *out);

/* Warns if the block had too few cells for neighbourhoods of `asked`, the cell included. */
void cp_warn_if_fewer(const cp_block *block, const cp_neighbours *neighbours, int asked);

/* A distance of 0 is stored as FLT_MIN, since a sparse frame holds no zeros. */
void cp_put_neighbours(cp_block *block, const cp_neighbours *neighbours);
/* The k nearest in the frame `embedding`, if cp_put_neighbours stored at least that many of
 * them. If not, out->index is NULL. */
cp_status cp_get_neighbours(cp_block *block, const char *embedding, int k, cp_neighbours *out);

/* The SNN graph. One that the user brought is made symmetric, without its diagonal. */
cp_status cp_get_graph(cp_block *block, cp_sparse *out);

/* What cp_join_clusters needs beside that graph: the embedding that it was made from and the
 * cells' depths, if the block has them. Reads CP_JOIN_FRAMES. */
cp_status cp_get_join_input(cp_block *block, const cp_sparse *graph, cp_join_input *out);
#define CP_JOIN_FRAMES "obsm/*", CP_SIGNAL_FRAMES, CP_OBS_SIZE("*")

/* The cell column of the clusters that a user means: `wanted` if it is not NULL, else "cluster"
 * if there is one, else the newest clustering. With none it is "cluster", and asking for that
 * names the stage to run. */
const char *cp_cluster_column(const cp_block *block, const char *wanted);

void cp_put_clusters(cp_block *block, const char *column, const cp_labels *clusters);
/* The tables uns/consensus and uns/resolutions. */
void cp_put_consensus(cp_block *block, const cp_clustering *clustering);

#endif
