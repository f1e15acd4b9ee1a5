/* Reading a block's counts as the data of a mixture. */
#ifndef CP_MIXTURE_SOURCE_FRAMES_H
#define CP_MIXTURE_SOURCE_FRAMES_H

#include "mixture/model.h"
#include "stream/block.h"

typedef struct {
    cp_words modalities; /* if empty, those of rna and protein that are there */
    int features;        /* at most, from a source other than protein, unless hvg has chosen */
    bool ignore_batches;
    int seed;
} cp_source_options;

/* Where a source came from. */
typedef struct {
    const char *modality;
    int64_t features; /* of the modality */
    bool *used;       /* for each of them */
} cp_source_origin;

typedef struct {
    cp_mixture_data data;
    cp_source_origin *origin; /* of each source */
    /* The data's row for each of the block's cells. It is drawn from the cell's barcode, so the
     * order of the input has no effect on the fit. */
    int32_t *row;
    cp_labels batches;
} cp_sources;

/* A modality that cannot inform a fit is left out with a warning; it is an error if all are. */
cp_status cp_read_sources(cp_block *block, const cp_source_options *options, cp_sources *out);

#endif
