/* The k nearest points that one query has met so far. For knn.c. */
#ifndef CP_GRAPH_TOP_K_H
#define CP_GRAPH_TOP_K_H

#include "graph/inverted.h"

#include <stdbool.h>

typedef struct {
    int k;
    int32_t self; /* a point to pass over, or -1 */
    const float *point;
    double *key; /* the candidates, worst first */
    float worst; /* squared distance; infinite until there are k */
    int32_t worst_index;
} cp_top_k;

/* The number of doubles that `key` needs. */
int64_t cp_top_k_room(int k);
void cp_top_k_start(cp_top_k *list);

/* False if no point of the slab can enter, because k of lower index lie on the query itself. */
CP_INLINE bool cp_top_k_is_open(const cp_top_k *list, const cp_slab *slab)
{
    return list->worst > 0 || list->worst_index > slab->lowest_item;
}

/* Takes in the points of a slab, given the rounded query's scores, length and error. These only
 * screen the points, with an allowance for all the rounding. The points that pass are measured
 * directly, so the result is as if all had been. */
void cp_top_k_offer(cp_top_k *list, const cp_slab *slab, const float *score, float length,
                    float error);

/* Writes the k, nearest first. */
void cp_top_k_write(const cp_top_k *list, int32_t *index, float *distance);

#endif
