/* The shared-nearest-neighbour graph. */
#ifndef CP_GRAPH_SNN_H
#define CP_GRAPH_SNN_H

#include "graph/knn.h"

#define CP_SNN_NEIGHBOURS 20    /* the point itself included */
#define CP_SNN_PRUNE (1.0 / 15) /* thins chance links */
#define CP_SNN_MOST_NEIGHBOURS 1000

/* The default for so many points. In a small batch, 20 would reach across its cell types. */
int cp_snn_neighbours_for(int64_t points);

/* With N(i) the point i and its listed neighbours, k points in all, and s the size of the overlap
 * of N(i) and N(j), an edge weighs
 *     w(i, j) = s / (2k - s).
 * Edges lighter than `prune` are left out. The graph is symmetric, with no diagonal.
 *
 * Where many points coincide, all would be linked to all. So the copies past the first k - 1 are
 * not linked to each other, only to the rest. k is at most CP_SNN_MOST_NEIGHBOURS. */
cp_sparse cp_snn(cp_arena *arena, const cp_neighbours *neighbours, double prune);

/* Pruning cuts some points off, the more so the more points there are, and each would become a
 * cluster. Take the points whose component has fewer than k. This gives back to the graph
 * of cp_snn the edges between each of them and its neighbours, and returns their number. */
int64_t cp_link_small_components(cp_arena *arena, const cp_neighbours *neighbours,
                                 cp_sparse *graph);

CP_INLINE double cp_jaccard(int shared, int k)
{
    return (double)shared / (2 * k - shared);
}

#endif
