/* How far an approximate search goes. For knn.c.
 *
 * With d the distance of a query's k-th neighbour so far, a slab is as remote as
 *     gap / d + weight outness / d^2,
 * and is passed over if that is beyond the limit. The second term is for data of many noisy
 * dimensions, where a point far from its centre is seldom anyone's neighbour. */
#ifndef CP_GRAPH_SEARCH_LIMIT_H
#define CP_GRAPH_SEARCH_LIMIT_H

#include "graph/inverted.h"
#include "graph/knn.h"

#include <math.h>
#include <stdbool.h>

typedef struct {
    float limit, weight;
} cp_search_limit;

/* Misses nothing: only a slab whose gap is over d is passed over. */
#define CP_EXACT_SEARCH ((cp_search_limit){INFINITY, 0})

/* The cheapest setting that would have found 96% of the neighbours of the sampled queries, whose
 * rows of `exact` are filled. `home` holds every query's list. */
cp_search_limit cp_choose_search_limit(cp_arena *arena, const cp_inverted *index,
                                       const cp_dense *queries, const int32_t *home,
                                       const int32_t *sample, int count,
                                       const cp_neighbours *exact);

/* `squared` is d^2. It may be 0 or infinite. */
CP_INLINE bool cp_is_beyond(cp_search_limit r, float gap, float outness, float squared)
{
    const float remote = gap * sqrtf(squared) + r.weight * outness;
    return (gap * gap > squared) | (remote > r.limit * squared);
}

#endif
