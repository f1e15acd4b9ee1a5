/* How far an approximate search goes. For knn.c.
 *
 * With d the distance of a query's k-th neighbour so far, a slab is as remote as
 *     gap / d + weight outness / d^2,
 * and is passed over if that is beyond the reach. The second term is for data of many noisy
 * dimensions, where a point far from its centre is seldom anyone's neighbour. */
#ifndef CP_GRAPH_REACH_H
#define CP_GRAPH_REACH_H

#include "graph/inverted.h"
#include "graph/knn.h"

#include <math.h>
#include <stdbool.h>

typedef struct {
    float reach, weight;
} cp_reach;

/* Misses nothing: only a slab whose gap is over d is passed over. */
#define CP_FULL_REACH ((cp_reach){INFINITY, 0})

/* The cheapest setting that would have found 96% of the neighbours of the sampled queries, whose
 * rows of `exact` are filled. `home` holds every query's list. */
cp_reach cp_choose_reach(cp_arena *arena, const cp_inverted *index, const cp_dense *queries,
                         const int32_t *home, const int32_t *sample, int count,
                         const cp_neighbours *exact);

/* `squared` is d^2. It may be 0 or infinite. */
CP_INLINE bool cp_is_beyond(cp_reach r, float gap, float outness, float squared)
{
    const float remote = gap * sqrtf(squared) + r.weight * outness;
    return (gap * gap > squared) | (remote > r.reach * squared);
}

#endif
