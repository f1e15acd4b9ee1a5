/* Giving the frames of a loaded h5ad file the names, types, roles and lineage that they had when
 * `save` wrote it. `saved` is its record (formats/saved.h). */
#ifndef CP_LOAD_RESTORE_H
#define CP_LOAD_RESTORE_H

#include "stream/block.h"

/* The file may have been edited since. A frame that has changed stays the user's own, and so does
 * a table that was made from one. */
cp_status cp_restore_frames(cp_block *block, const cp_block *saved);

/* Drops from a file's uns all that `save` made. Returns whether that was more than the history. */
bool cp_drop_saved_tables(cp_block *block, const cp_block *saved);

#endif
