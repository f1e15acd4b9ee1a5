/* An inverted index: points sorted into lists around k-means centres. For knn.c. */
#ifndef CP_GRAPH_INVERTED_H
#define CP_GRAPH_INVERTED_H

#include "base/names.h"
#include "linalg/matrix.h"

typedef struct {
    int32_t lists;
    cp_dense centres;
    cp_dense across; /* the centres as columns, padded to whole vectors */
    int32_t *list;   /* of each point */
    cp_members members;
    /* These three are in the order of members.item. */
    cp_dense points;
    cp_dense offsets; /* from the list's centre, where products lose the least precision */
    float *norm;      /* squared length of each offset, lowered by cp_rounding_slack */
    /* Row h, column c: the greatest |x - c|^2 - |x - h|^2 over the points x of list c, and the
     * most that this difference changes over a unit step, 2 |c - h|. */
    cp_dense edge, slope;
} cp_inverted;

cp_inverted cp_inverted_new(cp_arena *arena, const cp_dense *points);

/* The squared distance from a point to each centre. `out` holds index->across.cols values. */
void cp_centre_distances(const cp_inverted *index, const float *point, float *out);
/* The list with the nearest centre, for each row. */
int32_t *cp_home_lists(cp_arena *arena, const cp_inverted *index, const cp_dense *points);
/* Fills gap[c] with a distance within which list c has no point: that from `point` to the plane
 * that bounds the list on the side of list `home`. `gap` holds index->across.cols values. */
void cp_list_gaps(const cp_inverted *index, const float *point, int32_t home, float *gap);

/* A bound on the relative rounding error of a sum of `terms` products, with room to spare. */
CP_INLINE float cp_rounding_slack(int64_t terms)
{
    return (float)(terms + 8) * 0x1p-22f;
}

#endif
