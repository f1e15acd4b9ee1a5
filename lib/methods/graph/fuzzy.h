/* The weighted neighbour graph that UMAP lays out (McInnes, Healy and Melville, 2018). */
#ifndef CP_GRAPH_FUZZY_H
#define CP_GRAPH_FUZZY_H

#include "graph/knn.h"

/* Point i holds its neighbour j with strength
 *     p(i, j) = exp(-max(0, d(i, j) - rho) / sigma),
 * where rho is its least distance above zero, and sigma makes its k strengths add up to
 * log2(k + 1). An edge weighs p(i, j) + p(j, i) - p(i, j) p(j, i). */
cp_sparse cp_fuzzy_graph(cp_arena *arena, const cp_neighbours *neighbours);

#endif
