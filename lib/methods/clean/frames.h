/* What the stages that clean cells share in the stream. Each of their tables starts with the
 * column batch, stays when cells are removed, and is stacked by a merge. */
#ifndef CP_CLEAN_FRAMES_H
#define CP_CLEAN_FRAMES_H

#include "stream/cells.h"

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

/* Whether the lengths of the rows alone show that no batch of the block holds its empty droplets,
 * at this ambient limit. They usually do, which saves reading the counts. */
cp_status cp_is_plainly_filtered(cp_block *block, const char *modality, int limit, bool *plainly);
/* Warns, naming the stage, of each batch that still holds its empty droplets, and sets its flag. */
cp_status cp_warn_of_empties(cp_block *block, const char *modality, const char *stage,
                             bool *unfiltered);

/* Adds a row for each batch to the table removed. Call it before the cells go. */
cp_status cp_record_removal(cp_block *block, const char *step, const bool *keep);

#endif
