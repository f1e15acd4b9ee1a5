#include "export/dataframe.h"

#include <inttypes.h>
#include <string.h>

const char *cp_claim_key(cp_arena *arena, cp_words *taken, const char *name)
{
    char *key = cp_format(arena, "%s", *name && strcmp(name, ".") != 0 ? name : "unnamed");
    for (char *slash = strchr(key, '/'); slash; slash = strchr(slash, '/'))
        *slash = '_';
    while (cp_words_find(taken, key) >= 0 || strcmp(key, "_index") == 0)
        key = cp_format(arena, "%s_input", key);
    cp_words_add(arena, taken, key);
    return key;
}

/* A scale keeps the steps that no cell has. Other empty groups go, as scanpy cannot test them. */
static void restore_steps(cp_arena *arena, const cp_words *scale, cp_labels *labels)
{
    cp_index *steps = cp_index_new(arena);
    for (int64_t i = 0; i < scale->count; i++)
        cp_index_add(steps, scale->item[i]);
    int32_t *step = CP_RAW(arena, int32_t, labels->levels);
    for (int32_t l = 0; l < labels->levels; l++)
        step[l] = cp_index_add(steps, labels->name[l]);
    for (int64_t i = 0; i < labels->count; i++)
        labels->code[i] = labels->code[i] < 0 ? -1 : step[labels->code[i]];
    labels->name = cp_index_names(steps)->item;
    labels->levels = (int32_t)cp_index_names(steps)->count;
}

/* Text with repeats or gaps becomes a categorical, as anndata would make it. */
static void put_text(cp_h5_writer *writer, hid_t parent, const char *key, const cp_series *column,
                     int64_t rows)
{
    cp_arena *scratch = cp_arena_new(writer->arena);
    const cp_categories *order = &column->categories;
    const bool distinct = column->form == CP_AS_TEXT && strcmp(key, "barcode") == 0;
    cp_labels labels = {0};
    if (!distinct)
        labels = cp_labels_in_order(scratch, column->text, rows, &order->names);
    if (order->ordered)
        restore_steps(scratch, &order->names, &labels);
    if (distinct || (column->form == CP_AS_TEXT && labels.levels == rows))
        cp_h5_put_strings(writer, parent, key, column->text, rows);
    else
        cp_h5_put_categorical(writer, parent, key, &labels, order->ordered);
    cp_arena_free(scratch);
}

void cp_h5_put_series(cp_h5_writer *writer, hid_t parent, const char *key, const cp_series *column,
                      int64_t rows)
{
    if (column->text) {
        put_text(writer, parent, key, column, rows);
    } else if (column->form == CP_AS_INTEGERS) {
        cp_h5_put_integers(writer, parent, key, column->number, rows);
    } else if (column->form == CP_AS_FLAGS) {
        bool *flag = CP_RAW(writer->arena, bool, rows);
        for (int64_t i = 0; i < rows; i++)
            flag[i] = column->number[i] != 0;
        cp_h5_put_flags(writer, parent, key, flag, rows);
    } else {
        const hid_t stored = column->form == CP_AS_FLOATS ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
        cp_h5_put_data(writer, parent, key, "array",
                       (cp_h5_data){column->number, H5T_NATIVE_DOUBLE, stored, rows, CP_H5_NONE});
    }
}

void cp_h5_put_sheet(cp_h5_writer *writer, hid_t parent, const char *name,
                     const cp_export_sheet *sheet, const char **index)
{
    cp_words keys = {0};
    for (int64_t i = 0; i < sheet->columns; i++)
        cp_claim_key(writer->arena, &keys, sheet->column[i].name);
    if (!index) {
        index = CP_RAW(writer->arena, const char *, sheet->rows);
        for (int64_t i = 0; i < sheet->rows; i++)
            index[i] = cp_format(writer->arena, "%" PRId64, i);
    }
    const hid_t group = cp_h5_put_dataframe(writer, parent, name, index, sheet->rows, &keys);
    for (int64_t i = 0; i < sheet->columns; i++)
        cp_h5_put_series(writer, group, keys.item[i], &sheet->column[i], sheet->rows);
}
