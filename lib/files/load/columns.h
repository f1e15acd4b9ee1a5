/* Putting the user's own columns and embeddings into a block.
 *
 * `row` says which of the source's rows each of the `count` new ones takes; -1 leaves it missing.
 */
#ifndef CP_LOAD_COLUMNS_H
#define CP_LOAD_COLUMNS_H

#include "formats/dataset.h"
#include "stream/values.h"

/* The frame for a user's column under `place`, which is "obs" or "var/MOD". A slash becomes an
 * underscore, and a name that the stream needs for itself, such as "batch", gains "_input". */
const char *cp_column_frame(cp_arena *arena, const char *place, const char *name);
/* The same, but with as many endings as it takes to be the name of none of `others`. */
const char *cp_free_column_frame(cp_arena *arena, const char *place, const char *name,
                                 const cp_columns *others);

/* Flags with gaps become text. */
cp_column cp_column_take(cp_arena *arena, const cp_column *column, const int32_t *row,
                         int64_t count);

/* Identifies the space, so that a merge can tell the parts of one embedding from strangers. */
uint32_t cp_embedding_origin(const cp_embedding *embedding);
const char *cp_embedding_frame(cp_arena *arena, const cp_embedding *embedding);
/* UMAP and its like get the role of a layout, and so are never analysed by default. */
void cp_put_embedding(cp_block *block, const cp_embedding *embedding, uint32_t origin,
                      const int32_t *row);

#endif
