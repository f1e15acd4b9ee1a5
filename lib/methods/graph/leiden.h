/* Communities of a graph by the Leiden method (Traag, Waltman and van Eck, 2019).
 *
 * Graphs are symmetric, with positive weights and no diagonal. With W the sum of all entries,
 * I(c) the sum of those inside community c, and D(c) the sum of its members' rows, the modularity
 * at resolution r is
 *     Q = sum over c of  I(c) / W - r (D(c) / W)^2. */
#ifndef CP_GRAPH_LEIDEN_H
#define CP_GRAPH_LEIDEN_H

#include "base/names.h"
#include "base/random.h"
#include "linalg/matrix.h"

#define CP_LEIDEN_ITERATIONS 2

/* Seeks the greatest Q. Each iteration starts from the result of the one before; a large
 * graph gets no more of them once Q has stopped rising. Every community
 * is connected, so a node with no edge stands alone. They are numbered by falling size. */
cp_labels cp_leiden(cp_arena *arena, const cp_sparse *graph, double resolution, int iterations,
                    cp_random random);

/* Q, or 0 for a graph with no edges. */
double cp_modularity(const cp_sparse *graph, const cp_labels *communities, double resolution);

#endif
