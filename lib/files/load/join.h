/* Finding the row of a user's table that belongs to each cell, or to each feature. */
#ifndef CP_LOAD_JOIN_H
#define CP_LOAD_JOIN_H

#include "formats/table.h"

enum { CP_MOST_KEYS = 8 };

typedef struct {
    cp_arena *arena;
    cp_table table;
    bool features;
    int keys;
    const char *key_name[CP_MOST_KEYS];   /* in the stream */
    const char **key_field[CP_MOST_KEYS]; /* the table's columns */
    cp_index *index;                      /* of the rows' keys */
    int32_t *row;                         /* for each distinct key */
    int64_t *uses;                        /* for each row */
    int64_t items, matched;
    const char *unmatched; /* the first key that found no row */
} cp_table_join;

/* Reads the table. With nothing in `on`, the keys are the usual ones. */
cp_status cp_join_begin(cp_arena *arena, const char *path, const cp_words *on, bool features,
                        cp_table_join *out);
bool cp_join_has_key(const cp_table_join *self, int64_t column);
/* Finds the row, or -1, of each of the `count` items under `place`: "obs" or "var/MOD". */
cp_status cp_join_rows(cp_table_join *self, cp_block *block, const char *place, int64_t count,
                       int32_t *row);
/* Says "DEED 9 of 10 cells, from 9 of 12 rowsREMARK". It is an error if nothing matched. */
cp_status cp_join_report(cp_table_join *self, const char *deed, const char *remark);

#endif
