/* AnnData's "uns", a tree of anything, as frames named by their paths (CP_UNS_INPUT). */
#include "hdf5/layouts.h"

#include <math.h>
#include <string.h>

/* Both are far above what scanpy makes. The depth also ends a circle of links. */
enum { MOST_ENTRIES = 5000, DEEPEST = 8 };

typedef struct {
    cp_arena *arena;
    cp_dataset *out;
    int visited;
} walk;

/* NULL if the key cannot be part of a name. */
static const char *child_name(cp_arena *arena, const char *parent, const char *key)
{
    const char *name = cp_format(arena, "%s|%s", parent, key);
    return *key && !strchr(key, '|') && cp_is_valid_name(name) ? name : NULL;
}

static bool add_members(const walk *w, const char *parent, const cp_columns *members, int64_t rows,
                        const char *role)
{
    if (w->out->extras->frames + members->count > MOST_ENTRIES)
        return false;
    for (int64_t c = 0; c < members->count; c++)
        if (!child_name(w->arena, parent, members->item[c].name))
            return false;
    for (int64_t c = 0; c < members->count; c++)
        cp_put_column(w->out->extras, child_name(w->arena, parent, members->item[c].name),
                      &members->item[c], rows)
            ->role = role;
    return true;
}

static bool read_table(const walk *w, cp_h5 parent, const char *key, const char *name)
{
    cp_h5_dataframe table;
    if (cp_h5_read_dataframe(w->arena, parent, key, &table) != CP_OK)
        return false;
    cp_columns_add(w->arena, &table.columns, (cp_column){"_index", .text = table.index});
    return add_members(w, name, &table.columns, table.rows, CP_ROLE_COLUMN);
}

static bool read_records(const walk *w, const cp_h5_values *all, const char *name)
{
    cp_words fields;
    cp_columns columns = {0};
    if (cp_h5_list_fields(w->arena, all->node, &fields) != CP_OK)
        return false;
    for (int64_t f = 0; f < fields.count; f++) {
        cp_h5_values values;
        cp_column column;
        if (cp_h5_find_values(w->arena, all->node, fields.item[f], &values) != CP_OK ||
            cp_h5_read_column(w->arena, &values, all->rows, &column) != CP_OK)
            return false;
        column.name = fields.item[f];
        cp_columns_add(w->arena, &columns, column);
    }
    return add_members(w, name, &columns, all->rows, CP_ROLE_FIELD);
}

static bool read_numbers(const walk *w, const cp_h5_values *values, const char *name)
{
    cp_array array = {CP_F64, values->rows, values->cols, NULL};
    double *number;
    if (values->rank > 2 || values->cols == 0 || values->cols > 1 << 20 ||
        cp_h5_read_doubles(w->arena, values, &number) != CP_OK)
        return false;
    array.data = number;
    const H5T_class_t class = H5Tget_class(values->type);
    bool whole = class == H5T_INTEGER;
    for (int64_t i = 0; whole && i < array.rows * array.cols; i++)
        whole = fabs(number[i]) <= INT32_MAX;
    array = cp_array_convert(w->arena, &array,
                             class == H5T_ENUM ? CP_BOOL
                             : whole           ? CP_I32
                                               : CP_F64);
    cp_put_array(w->out->extras, name, &array)->role = values->rank == 0 ? CP_ROLE_SCALAR : "";
    return true;
}

static bool read_list(const walk *w, cp_h5 parent, const char *key, const char *name, bool scalar)
{
    cp_column column;
    int64_t rows;
    const char *unknown;
    if (cp_h5_read_element(w->arena, parent, key, &rows, &column, &unknown) != CP_OK || unknown)
        return false;
    column.name = key;
    cp_put_column(w->out->extras, name, &column, rows)->role = scalar ? CP_ROLE_SCALAR : "";
    return true;
}

static void read_entry(walk *w, cp_h5 parent, const char *key, const char *above, int depth);

static bool read_node(walk *w, cp_h5 parent, const char *key, const char *name, int depth)
{
    cp_h5 node;
    const char *encoding;
    if (cp_h5_open(w->arena, parent, key, &node) != CP_OK ||
        cp_h5_attribute_text(w->arena, node, "encoding-type", &encoding) != CP_OK)
        return false;
    if (strcmp(encoding, "null") == 0)
        return true;
    if (!cp_h5_is_group(node)) {
        cp_h5_values values;
        if (cp_h5_find_values(w->arena, node, NULL, &values) != CP_OK)
            return false;
        if (H5Tget_class(values.type) == H5T_COMPOUND)
            return read_records(w, &values, name);
        return cp_h5_is_numeric(&values) ? read_numbers(w, &values, name)
                                         : read_list(w, parent, key, name, values.rank == 0);
    }
    if (strcmp(encoding, "dataframe") == 0)
        return read_table(w, parent, key, name);
    if (*encoding && strcmp(encoding, "dict") != 0)
        return read_list(w, parent, key, name, false);
    cp_words keys;
    if (depth == DEEPEST || cp_h5_has(node, "indptr") || cp_h5_list(w->arena, node, &keys) != CP_OK)
        return false;
    for (int64_t i = 0; i < keys.count; i++)
        read_entry(w, node, keys.item[i], name, depth + 1);
    return true;
}

static void read_entry(walk *w, cp_h5 parent, const char *key, const char *above, int depth)
{
    const char *name = child_name(w->arena, above, key);
    const bool room = ++w->visited <= MOST_ENTRIES && w->out->extras->frames < MOST_ENTRIES;
    if (!room || !name || !read_node(w, parent, key, name, depth))
        cp_words_add(w->arena, &w->out->left_out, cp_h5_child(w->arena, parent, key).path);
}

void cp_h5_read_uns(cp_arena *arena, cp_h5 uns, const char *key, cp_dataset *out)
{
    const char *top = cp_format(arena, "%.*s", (int)strlen(CP_UNS_INPUT) - 1, CP_UNS_INPUT);
    read_entry(&(walk){arena, out, 0}, uns, key, top, 0);
}
