/* All the values that a cell column has, or once had, in any block of a stream. */
#ifndef CP_PLOT_LEVELS_H
#define CP_PLOT_LEVELS_H

#include "stream/cells.h"

/* Start from the first three fields. */
typedef struct {
    cp_arena *arena;
    cp_block *const *block;
    int64_t blocks;
    cp_words columns;  /* those read so far */
    cp_index **levels; /* for each of them */
} cp_level_book;

/* The place of each level of `groups` among the column's. Names that it never had come after
 * these, and with no column, levels keep their own places. */
cp_status cp_place_levels(cp_level_book *book, const char *column, const cp_labels *groups,
                          int32_t **place);

#endif
