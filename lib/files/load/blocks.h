/* From a dataset to finished blocks. */
#ifndef CP_LOAD_BLOCKS_H
#define CP_LOAD_BLOCKS_H

#include "load/plan.h"

#include "load/scale.h"
#include "stream/block.h"

/* What lasts from one dataset to the next. */
typedef struct {
    cp_arena *arena;
    cp_scale scale; /* as the user stated it, if at all */
    cp_status (*emit)(cp_block *block, void *context);
    void *context;
    const cp_columns *sheet;

    /* These start empty. */
    cp_index *batches;
    cp_words counted, logged; /* "MODALITY/BATCH" for the first batch of each scale */
} cp_loader;

/* Blocks that are made beside those of other inputs must wait before they touch the loader. */
typedef struct {
    cp_status (*pass)(void *context); /* returns once they may; NULL if they may at once */
    void *context;
} cp_load_gate;

/* Emits a block for each batch of the plan, with `sheet_row` of the sheet as further cell columns.
 * A barcode twice in a batch, a batch's name twice, and a modality that is counts in one batch and
 * log values in another, are errors. */
cp_status cp_load_blocks(cp_arena *arena, cp_loader *loader, const cp_plan *plan, int32_t sheet_row,
                         cp_load_gate gate);

#endif
