/* Joining a user's table onto the cells or the features of blocks. */
#ifndef CP_LOAD_ANNOTATE_H
#define CP_LOAD_ANNOTATE_H

#include "stream/block.h"

typedef struct {
    cp_words on;           /* the key columns; if none, barcode and perhaps batch, or id or name */
    cp_words columns;      /* those to add; if none, all but the keys */
    bool features;         /* join onto features instead of cells */
    const char *embedding; /* if not NULL, the columns form an embedding of this name */
} cp_annotate_options;

typedef struct cp_annotation cp_annotation;

/* Two rows with one key are an error unless they agree. */
cp_status cp_annotation_read(cp_arena *arena, const char *path, const cp_annotate_options *options,
                             cp_annotation **out);
/* Adds the columns. An item without a row gets a missing value, or keeps the one that it
 * has. A column that would not change is left as it is. Reads the block's cell or feature columns.
 */
cp_status cp_annotate(cp_annotation *annotation, cp_block *block);
/* Reports on all the blocks. It is an error if nothing matched. */
cp_status cp_annotation_finish(cp_annotation *annotation);

#endif
