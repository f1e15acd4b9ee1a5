/* Taking some of a block's cells or features. The filter must read every frame. */
#ifndef CP_STREAM_SUBSET_H
#define CP_STREAM_SUBSET_H

#include "stream/block.h"

/* True of the columns of the tables that record how each batch was cleaned. They outlast the
 * removal of cells, and a merge stacks them by their column "batch". */
bool cp_is_batch_table(const char *frame);

/* True of graphs and tables, which hold only for the cells that they were made from. */
bool cp_summarises_cells(const cp_frame *frame);
/* Adds the name by which users know a frame, unless it is there: "matches" for
 * "uns/matches/cosine", "cluster" for "obs/cluster", and "uns" for all that an h5ad kept there. */
void cp_add_short_name(cp_arena *arena, cp_words *names, const char *frame);

/* Keeps the flagged cells. If any go, so do the graphs and tables that were computed from them. The
 * user's own graph keeps its edges among those that stay. */
cp_status cp_keep_cells(cp_block *block, const bool *keep);
/* Keeps the flagged features. A modality with none left is removed. */
cp_status cp_keep_features(cp_block *block, const char *modality, const bool *keep);

/* One new block for each group, named after it, in a single pass over the frames. Every cell
 * needs a group. The parts share payloads with `block`, which must outlive them. */
cp_status cp_split_block(cp_arena *arena, cp_block *block, const cp_labels *groups,
                         cp_block ***parts);

#endif
