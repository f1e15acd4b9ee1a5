/* A block's summed counts and their design table, as tab-separated text. */
#ifndef CP_COMPARE_AGGREGATE_FRAMES_H
#define CP_COMPARE_AGGREGATE_FRAMES_H

#include "stream/block.h"

#include <stdio.h>

enum { CP_ROWS_BY_ID, CP_ROWS_BY_NAME };

typedef struct {
    cp_words by;          /* cell columns; none means batch, and cluster if there is one */
    const char *modality; /* NULL for the one analysed */
    int rows, least_cells;
    bool round;
} cp_aggregate_request;

/* `design` may be NULL. */
cp_status cp_aggregate(cp_block *block, const cp_aggregate_request *request, FILE *counts,
                       FILE *design);

#endif
