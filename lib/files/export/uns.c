#include "export/uns.h"

#include <string.h>

typedef struct {
    cp_h5_writer *writer;
    cp_block *block;
} tree;

static cp_status put_value(const tree *t, hid_t parent, const char *key, const cp_frame *frame)
{
    cp_h5_writer *writer = t->writer;
    const bool scalar = cp_frame_has_role(frame, CP_ROLE_SCALAR) && frame->rows == 1;
    cp_array array;
    CP_TRY(cp_get_array(t->block, frame->name, &array));
    if (array.type == CP_UTF8 && scalar) {
        cp_h5_put_string(writer, parent, key, *(const char **)array.data);
    } else if (frame->categories.names.count > 0) {
        cp_series column;
        CP_TRY(cp_read_series(t->block, frame, key, &column));
        cp_h5_put_series(writer, parent, key, &column, frame->rows);
    } else if (array.type == CP_UTF8) {
        cp_h5_put_strings(writer, parent, key, array.data, array.rows);
    } else {
        const bool flags = array.type == CP_BOOL;
        const hid_t stored = flags                 ? writer->flag_type
                             : array.type < CP_F32 ? H5T_NATIVE_INT64
                                                   : H5T_NATIVE_DOUBLE;
        array = flags ? array : cp_array_convert(t->block->scratch, &array, CP_F64);
        cp_h5_put_data(writer, parent, key, scalar ? "numeric-scalar" : "array",
                       (cp_h5_data){array.data, flags ? stored : H5T_NATIVE_DOUBLE, stored,
                                    scalar ? CP_H5_NONE : array.rows,
                                    array.cols > 1 && !scalar ? array.cols : CP_H5_NONE});
    }
    return CP_OK;
}

/* A data frame or an array of records, whose members are named `prefix` and then their key. */
static cp_status put_table(const tree *t, hid_t parent, const char *key, const char *prefix,
                           const cp_frame *first)
{
    cp_arena *arena = t->block->scratch;
    const cp_words members = cp_block_list(t->block, prefix);
    cp_export_sheet sheet = {.rows = first->rows};
    cp_array *field = CP_NEW(arena, cp_array, members.count);
    const char **index = NULL;
    for (int64_t m = 0; m < members.count; m++) {
        const cp_frame *frame =
            cp_block_find(t->block, cp_format(arena, "%s%s", prefix, members.item[m]));
        cp_series column;
        if (frame->rows != first->rows || frame->cols != 1)
            return cp_fail("frame %s does not fit its table", frame->name);
        CP_TRY(cp_read_series(t->block, frame, members.item[m], &column));
        field[m] = column.text ? (cp_array){CP_UTF8, frame->rows, 1, column.text}
                               : (cp_array){CP_F64, frame->rows, 1, column.number};
        if (strcmp(column.name, "_index") == 0)
            index = column.text;
        else
            cp_add_series(arena, &sheet, column);
    }
    if (cp_frame_has_role(first, CP_ROLE_FIELD))
        cp_h5_put_records(t->writer, parent, key, &members, field);
    else
        cp_h5_put_sheet(t->writer, parent, key, &sheet, index);
    return CP_OK;
}

/* Writes the frames under `prefix` into `group`. */
static cp_status put_children(const tree *t, hid_t group, cp_words *taken, const char *prefix)
{
    cp_arena *arena = t->block->scratch;
    const cp_words paths = cp_block_list(t->block, prefix);
    cp_index *done = cp_index_new(arena);
    for (int64_t i = 0; i < paths.count; i++) {
        const char *path = paths.item[i], *bar = strchrnul(path, '|');
        const char *child = cp_format(arena, "%.*s", (int)(bar - path), path);
        if (cp_index_find(done, child) >= 0)
            continue;
        cp_index_add(done, child);
        const char *key = cp_claim_key(arena, taken, child),
                   *below = cp_format(arena, "%s%s|", prefix, child);
        const cp_frame *frame = cp_block_find(t->block, cp_format(arena, "%s%s", prefix, path));
        const bool member =
            cp_frame_has_role(frame, CP_ROLE_COLUMN) || cp_frame_has_role(frame, CP_ROLE_FIELD);
        if (!*bar)
            CP_TRY(put_value(t, group, key, frame));
        else if (member && !strchr(bar + 1, '|'))
            CP_TRY(put_table(t, group, key, below, frame));
        else
            CP_TRY(put_children(t, cp_h5_put_dict(t->writer, group, key), &(cp_words){0}, below));
    }
    return CP_OK;
}

cp_status cp_put_input_uns(cp_h5_writer *writer, hid_t uns, cp_words *taken, cp_block *block)
{
    return put_children(&(tree){writer, block}, uns, taken, CP_UNS_INPUT);
}
