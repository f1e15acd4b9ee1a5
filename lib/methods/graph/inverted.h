/* An inverted index: points sorted into lists around k-means centres. */
#ifndef CP_GRAPH_INVERTED_H
#define CP_GRAPH_INVERTED_H

#include "graph/quantised.h"

/* A slab's width is not a power of two, which would crowd its rows into a few cache sets. */
enum { CP_SLAB = 448 };

/* Up to CP_SLAB points of one list, ready for a matrix product. A list's slabs are shells about
 * its centre, the innermost first. */
typedef struct {
    cp_dense points;
    const int32_t *item; /* their numbers */
    int32_t lowest_item, list;
    /* Their offsets from the list's centre. Those that pad the last span have length FLT_MAX. */
    cp_quantised rounded;
    float longest, error; /* the greatest of those */
    float outness;        /* their mean squared length, less that of the innermost slab */
} cp_slab;

typedef struct {
    int64_t points;
    int32_t lists;
    cp_dense centres;
    int32_t *list;  /* of each point */
    int64_t *start; /* of each list's slabs */
    cp_slab *slab;
    int32_t *slab_of; /* each point's */
    /* Row h, column c: the greatest |x - c|^2 - |x - h|^2 over the points x of list c, and the
     * most that this difference changes over a unit step, 2 |c - h|. */
    cp_dense edge, slope;
} cp_inverted;

cp_inverted cp_inverted_new(cp_arena *arena, const cp_dense *points);

/* For points as cp_as_columns gives them. `room` has a float for each list and column.
 * Row c, column q: a distance within which list c has no point. It is that from point q to the
 * plane that bounds the list on the side of list home[q]. The columns are padded to whole spans. */
cp_dense cp_list_gaps(const cp_inverted *index, const cp_dense *columns, int64_t count,
                      const int32_t *home, float *room);

/* A bound on the relative rounding error of a sum of `terms` products, with room to spare. */
CP_INLINE float cp_rounding_slack(int64_t terms)
{
    return (float)(terms + 8) * 0x1p-22f;
}

#endif
