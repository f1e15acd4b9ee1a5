/* What the stages that clean cells share in the stream. Each of their tables starts with the
 * column batch, stays when cells are removed, and is stacked by a merge. */
#ifndef CP_CLEAN_FRAMES_H
#define CP_CLEAN_FRAMES_H

#include "stream/cells.h"

/* droplets */
#define CP_UNS_DROPLETS "uns/droplets"
#define CP_UNS_BARCODE_RANKS "uns/barcode_ranks"

/* hashtags */
#define CP_OBS_HASHTAG "obs/hashtag"
#define CP_OBS_HASHTAG_PROBABILITY "obs/hashtag_probability"
#define CP_UNS_HASHTAGS "uns/hashtags"

/* qc */
#define CP_UNS_QC_CELLS "uns/qc_cells"

/* doublets */
#define CP_OBS_DOUBLET "obs/doublet"
#define CP_OBS_DOUBLET_SCORE "obs/doublet_score"
#define CP_UNS_DOUBLETS "uns/doublets"

/* droplets, qc and pick */
#define CP_UNS_REMOVED "uns/removed"

typedef struct {
    const char *name;
    int32_t cells;
    const int32_t *cell; /* their rows in the block */
    const cp_rows *counts;
} cp_capture;

/* The block's batches, each with its own rows of the modality's matrix: those that have been
 * merged are still cleaned one by one. */
cp_status cp_get_captures(cp_block *block, const char *modality, cp_capture **out, int32_t *count);

/* rna or else peaks, if the block has raw counts of it; otherwise NULL. */
const char *cp_counted_modality(const cp_block *block);

/* Adds a row for each batch to the table removed. Call it before the cells go. */
cp_status cp_record_removal(cp_block *block, const char *step, const bool *keep);

#endif
