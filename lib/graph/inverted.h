/* An inverted index: points sorted into lists around k-means centres. For knn.c. */
#ifndef CP_GRAPH_INVERTED_H
#define CP_GRAPH_INVERTED_H

#include "linalg/matrix.h"

/* A slab's width is not a power of two, which would crowd its rows into a few cache sets. */
enum { CP_SLAB = 448, CP_SLAB_LANES = 16 };

/* Up to CP_SLAB points of one list, ready for a matrix product. A list's slabs are shells about
 * its centre, the innermost first. */
typedef struct {
    cp_dense points;
    const int32_t *item; /* their numbers */
    int32_t lowest_item, list;
    /* A column for each point: its offset from the list's centre, where products lose the least
     * precision, then the squared length of that, lowered by cp_rounding_slack. Columns of
     * length FLT_MAX pad the width to a multiple of CP_SLAB_LANES. */
    cp_dense columns;
    float longest; /* of the points' squared lengths */
    float outness; /* their mean, less that of the innermost slab */
} cp_slab;

typedef struct {
    int32_t lists;
    cp_dense centres;
    cp_dense across; /* the centres as columns, padded to whole vectors */
    int32_t *list;   /* of each point */
    int64_t *start;  /* of each list's slabs */
    cp_slab *slab;
    int32_t *slab_of; /* each point's */
    /* Row h, column c: the greatest |x - c|^2 - |x - h|^2 over the points x of list c, and the
     * most that this difference changes over a unit step, 2 |c - h|. */
    cp_dense edge, slope;
} cp_inverted;

cp_inverted cp_inverted_new(cp_arena *arena, const cp_dense *points);

/* Fills gap[c] with a distance within which list c has no point: that from `point` to the plane
 * that bounds the list on the side of list `home`. `gap` holds index->across.cols values. */
void cp_list_gaps(const cp_inverted *index, const float *point, int32_t home, float *gap);

/* A bound on the relative rounding error of a sum of `terms` products, with room to spare. */
CP_INLINE float cp_rounding_slack(int64_t terms)
{
    return (float)(terms + 8) * 0x1p-22f;
}

#endif
