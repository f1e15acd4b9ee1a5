/* The record that `save` leaves in an h5ad file, from which `load` rebuilds the block: the header
 * lines of the block and of each frame, as in the stream, with the frame's digest for a checksum.
 */
#ifndef CP_FORMATS_SAVED_H
#define CP_FORMATS_SAVED_H

#include "stream/block.h"

#define CP_SAVED_KEY "cellpipe" /* in uns */

/* `pooled` is false if `save` itself has merged the block's batches. */
cp_status cp_describe_block(cp_block *block, bool pooled, cp_words *lines);
/* A block of frames without data, or NULL if the lines are not such a record. */
const cp_block *cp_described_block(cp_arena *arena, const cp_words *lines);
/* The digest that a frame of such a block had. */
uint32_t cp_saved_digest(const cp_frame *frame);

#endif
