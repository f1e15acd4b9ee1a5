/* The cells at the heart of each cluster. */
#ifndef CP_INTEGRATE_CONFIDENT_H
#define CP_INTEGRATE_CONFIDENT_H

#include "base/names.h"
#include "linalg/matrix.h"

typedef struct {
    double quantile;
    int enough; /* a small cluster gets this many confident cells, up to 3/4 of its own */
    int least;  /* one with fewer takes no part in matching */
} cp_confident_options;

/* The paper's top quarter. A mean of under 15 cells is noisy, and one of under 5 is of no use. */
#define CP_CONFIDENT_DEFAULTS ((cp_confident_options){.quantile = 0.75, .enough = 15, .least = 5})

typedef struct {
    double *cohesion; /* each cell's mean edge weight to the other cells of its cluster */
    bool *confident;
    int64_t count;
    int32_t skipped; /* clusters left with no confident cell */
} cp_confident_result;

/* A cell is confident if its cohesion is above that quantile of its cluster's. Where ties leave
 * too few above it, the cells at it count too. */
cp_confident_result cp_find_confident(cp_arena *arena, const cp_sparse *graph,
                                      const cp_labels *clusters,
                                      const cp_confident_options *options);

#endif
