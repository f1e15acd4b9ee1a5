/* The k nearest points that one query has met so far. For knn.c. */
#ifndef CP_GRAPH_SHORTLIST_H
#define CP_GRAPH_SHORTLIST_H

#include "graph/inverted.h"

#include <stdbool.h>

typedef struct {
    int k;
    int32_t self; /* a point to pass over, or -1 */
    const float *point;
    double *key; /* the candidates, worst first */
    float worst; /* squared distance; infinite until there are k */
    int32_t worst_index;
} cp_shortlist;

/* The number of doubles that `key` needs. */
int64_t cp_shortlist_room(int k);
void cp_shortlist_start(cp_shortlist *list);

/* False if no point of the slab can enter, because k of lower index lie on the query itself. */
CP_INLINE bool cp_shortlist_is_open(const cp_shortlist *list, const cp_slab *slab)
{
    return list->worst > 0 || list->worst_index > slab->lowest_item;
}

/* Takes in the points of a slab. With q the query's offset from the slab's centre, `length` is
 * |q|^2, and `score` the product of (-2q, 1) with slab->columns. The scores only screen the
 * points, with an allowance for rounding. Those that pass are measured directly, so the result
 * does not depend on the BLAS. */
void cp_shortlist_offer(cp_shortlist *list, const cp_slab *slab, const float *score, float length);

/* Writes the k, nearest first. */
void cp_shortlist_write(const cp_shortlist *list, int32_t *index, float *distance);

#endif
