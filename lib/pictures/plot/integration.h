/* The same cells before and after correction. */
#ifndef CP_PLOT_INTEGRATION_H
#define CP_PLOT_INTEGRATION_H

#include "graph/knn.h"
#include "plot/plot.h"

enum { CP_BEFORE, CP_AFTER };

typedef struct cp_before_after {
    int32_t *cell; /* a random sample, in rising order; all the cells if they are few enough */
    int64_t count;
    const char *frame[2]; /* the embeddings */
    cp_dense points[2];
    cp_neighbours near[2];
} cp_before_after;

/* "After" is the embedding that the options name, or else that of align or eigcorrect. */
cp_status cp_get_before_after(const cp_plot *plot, cp_before_after *out);

#endif
