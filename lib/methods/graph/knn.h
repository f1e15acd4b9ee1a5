/* Nearest neighbours by Euclidean distance. */
#ifndef CP_GRAPH_KNN_H
#define CP_GRAPH_KNN_H

#include "graph/inverted.h"

/* Point i's neighbours are index[i * k .. (i + 1) * k), nearest first; ties go to the lower
 * index. The distances are not squared. */
typedef struct {
    int64_t rows;
    int k;
    int32_t *index;
    float *distance;
} cp_neighbours;

typedef enum {
    /* Exact for a small set. A large one is searched only as far as it takes to find at least
     * 95% of the true neighbours of a sample of the points. */
    CP_SEARCH_AUTO,
    CP_SEARCH_EXACT
} cp_search;

/* The k nearest to each point, itself left out. The result's k is at most points->rows - 1, and
 * so may be 0. Values must be finite. */
cp_neighbours cp_knn(cp_arena *arena, const cp_dense *points, int k, cp_search search);

/* The k references nearest to each query. The result's k is at most references->points. */
cp_neighbours cp_knn_query(cp_arena *arena, const cp_inverted *references, const cp_dense *queries,
                           int k, cp_search search);

/* A square matrix with an entry for each neighbour within one set. `value` is laid out as
 * neighbours->index is. */
cp_sparse cp_neighbour_graph(cp_arena *arena, const cp_neighbours *neighbours, const float *value);

#endif
