/* Neighbours as a graph. */
#include "graph/knn.h"

CP_VECTORISED static void sort_by_index(const int32_t *index, const float *value, int k,
                                        int32_t *sorted_index, float *sorted_value)
{
    for (int j = 0; j < k; j++) {
        int rank = 0;
#pragma omp simd reduction(+ : rank)
        for (int other = 0; other < k; other++)
            rank += index[other] < index[j];
        sorted_index[rank] = index[j];
        sorted_value[rank] = value[j];
    }
}

cp_sparse cp_neighbour_graph(cp_arena *arena, const cp_neighbours *neighbours, const float *value)
{
    const int64_t n = neighbours->rows, k = neighbours->k;
    const cp_sparse graph = cp_sparse_new(arena, n, n, n * k);
#pragma omp parallel for if (n > 4096)
    for (int64_t i = 0; i < n; i++) {
        sort_by_index(neighbours->index + i * k, value + i * k, neighbours->k, graph.index + i * k,
                      graph.value + i * k);
        graph.start[i + 1] = (i + 1) * k;
    }
    return graph;
}
