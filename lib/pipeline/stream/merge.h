/* Joining blocks into one. */
#ifndef CP_STREAM_MERGE_H
#define CP_STREAM_MERGE_H

#include "stream/block.h"

/* Stacks the blocks' cells, in order, over the union of their features.
 *
 * Features that some block lacks are false in "var/MOD/measured". Variable features are chosen
 * anew from the blocks' ranks. Clusters made in each block become "obs/batch_COLUMN", with
 * values like "CTRL:3"; embeddings, graphs and tables made in each block are left out. Frames
 * that the filter did not read are left out too. The result shares payloads with `blocks`, which
 * must outlive it. One block alone is returned as it is. */
cp_status cp_merge_blocks(cp_arena *arena, cp_block *const *blocks, int64_t count, cp_block **out);

/* The same, but even one block is made into a pooled one, and so loses its per-batch results. */
cp_status cp_pool_blocks(cp_arena *arena, cp_block *const *blocks, int64_t count, cp_block **out);

#endif
