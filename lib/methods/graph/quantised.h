/* Points rounded to a byte for each dimension. Their distances take a quarter of the work, and
 * are near enough to rule out most candidates for a neighbour. */
#ifndef CP_GRAPH_QUANTISED_H
#define CP_GRAPH_QUANTISED_H

#include "linalg/across.h"

#include <stdbool.h>

/* The offsets of points from a centre, side by side in whole spans. A byte b of point i stands
 * for b step[i]. */
typedef struct {
    int64_t width, quads;
    uint32_t *code; /* four dimensions of a point each: by span, then by quad, then by point */
    /* The CPU multiplies a signed byte by an unsigned one. So a query has each top bit flipped,
     * which adds 128, and the sum of products with a point starts as much lower. */
    uint32_t flipped;
    int32_t *start;
    float *step;
    float *length; /* squared, of the rounded offset */
    float *error;  /* the distance from that to the true one */
} cp_quantised;

cp_quantised cp_quantised_new(cp_arena *arena, int64_t points, int64_t dims, bool queries);

/* Fills the span that holds point i, from the points as cp_as_columns gives them. */
void cp_quantise_span(const cp_dense *columns, const float *centre, int64_t i,
                      const cp_quantised *out);

/* Row q of `out`, of points->width, gets the squared distances from rounded query chosen[q] to
 * the rounded points, less the query's length. */
void cp_quantised_scores(const cp_quantised *queries, const int chosen[CP_STRIP],
                         const cp_quantised *points, float *out);

#endif
