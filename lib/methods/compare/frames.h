/* A comparison of a block's conditions, as the tables "uns/compare" and "uns/compare_genes". */
#ifndef CP_COMPARE_FRAMES_H
#define CP_COMPARE_FRAMES_H

#include "compare/compare.h"
#include "stream/block.h"

typedef struct {
    const char *by, *clusters, *sample; /* cell columns */
    const char *pair;                   /* a cell column, or NULL */
    const char *reference;              /* a value of `by`, or NULL for the first */
    const char *modality;               /* NULL for the one analysed */
    cp_compare_options options;
} cp_compare_request;

cp_status cp_put_comparison(cp_block *block, const cp_compare_request *request);

#endif
