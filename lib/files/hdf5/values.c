#include "hdf5/values.h"

#include "hdf5/watch.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

cp_status cp_h5_find_values(cp_arena *arena, cp_h5 dataset, const char *field, cp_h5_values *out)
{
    cp_h5_layout layout;
    CP_TRY(cp_h5_describe(arena, dataset, &layout));
    *out = (cp_h5_values){dataset, field, layout.type, layout.rank, layout.rows, layout.cols};
    if (!field)
        return CP_OK;
    const int member = H5Tget_member_index(layout.type, field);
    if (member < 0 || layout.rank != 1)
        return cp_h5_fail(dataset, "is not a list of records with a field \"%s\"", field);
    out->type = cp_h5_keep(arena, H5Tget_member_type(layout.type, member));
    if (H5Tget_class(out->type) == H5T_ARRAY) {
        hsize_t extent[H5S_MAX_RANK] = {0};
        out->rank += H5Tget_array_dims2(out->type, extent);
        out->cols = (int64_t)extent[0];
        out->type = cp_h5_keep(arena, H5Tget_super(out->type));
    }
    return cp_h5_check(dataset, out->type);
}

cp_status cp_h5_open_values(cp_arena *arena, cp_h5 group, const char *name, cp_h5_values *out)
{
    cp_h5 dataset;
    CP_TRY(cp_h5_open(arena, group, name, &dataset));
    return cp_h5_find_values(arena, dataset, NULL, out);
}

cp_status cp_h5_list_fields(cp_arena *arena, cp_h5 dataset, cp_words *out)
{
    cp_h5_layout layout;
    CP_TRY(cp_h5_describe(arena, dataset, &layout));
    *out = (cp_words){0};
    const int count = H5Tget_class(layout.type) == H5T_COMPOUND ? H5Tget_nmembers(layout.type) : 0;
    for (int i = 0; i < count; i++) {
        char *name = H5Tget_member_name(layout.type, i);
        CP_TRY(cp_h5_check(dataset, name ? 0 : -1));
        cp_words_add(arena, out, cp_format(arena, "%s", name));
        H5free_memory(name);
    }
    return CP_OK;
}

bool cp_h5_is_numeric(const cp_h5_values *values)
{
    const H5T_class_t class = H5Tget_class(values->type);
    return class == H5T_INTEGER || class == H5T_FLOAT || class == H5T_ENUM;
}

bool cp_h5_is_column(const cp_h5_values *values)
{
    return (values->rank <= 1 || (values->rank == 2 && values->cols == 1)) &&
           (cp_h5_is_numeric(values) || H5Tget_class(values->type) == H5T_STRING);
}

/* Reads every value as `type`. */
static cp_status read_all(cp_arena *arena, const cp_h5_values *values, hid_t type, void *out)
{
    if (values->rows == 0 || values->cols == 0)
        return CP_OK;
    if (values->field) {
        const hsize_t width = values->cols;
        const hid_t member =
            values->rank == 2 ? cp_h5_keep(arena, H5Tarray_create2(type, 1, &width)) : type;
        type = cp_h5_keep(arena, H5Tcreate(H5T_COMPOUND, H5Tget_size(member)));
        H5Tinsert(type, values->field, 0, member);
    }
    return cp_h5_check(values->node,
                       H5Dread(values->node.id, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, out));
}

/* Room for strings as the library delivers them: pointers, or fields that end in NUL. */
typedef struct {
    hid_t type;
    int64_t count, width; /* the width is 0 for pointers */
    void *memory;
} string_buffer;

static string_buffer expect_strings(cp_arena *arena, hid_t stored, int64_t count)
{
    string_buffer buffer = {.type = cp_h5_keep(arena, H5Tcopy(H5T_C_S1)), .count = count};
    if (H5Tis_variable_str(stored) <= 0)
        buffer.width = (int64_t)H5Tget_size(stored) + 1;
    H5Tset_size(buffer.type, buffer.width ? (size_t)buffer.width : H5T_VARIABLE);
    H5Tset_cset(buffer.type, H5Tget_cset(stored));
    buffer.memory = cp_alloc(arena, count, buffer.width ? (size_t)buffer.width : sizeof(char *));
    /* A damaged heap of strings can trap the library. A sound one gives a million a second. */
    cp_h5_watcher.limit_time(2 + count / 10000);
    return buffer;
}

/* Moves the library's strings into the arena, whether or not the read that made them succeeded. */
static const char **take_strings(cp_arena *arena, const string_buffer *buffer)
{
    cp_h5_watcher.limit_time(0);
    const char **text = CP_RAW(arena, const char *, buffer->count);
    if (buffer->width) {
        for (int64_t i = 0; i < buffer->count; i++)
            text[i] = (const char *)buffer->memory + i * buffer->width;
        return text;
    }
    char **given = buffer->memory;
    int64_t bytes = 0;
    for (int64_t i = 0; i < buffer->count; i++)
        bytes += given[i] ? (int64_t)strlen(given[i]) + 1 : 1;
    char *next = CP_RAW(arena, char, bytes);
    for (int64_t i = 0; i < buffer->count; i++) {
        text[i] = next;
        next = stpcpy(next, given[i] ? given[i] : "") + 1;
        H5free_memory(given[i]);
    }
    cp_release(given);
    return text;
}

static cp_status check_list(const cp_h5_values *values, int64_t count)
{
    if (!cp_h5_is_column(values))
        return cp_h5_fail(values->node, "is not a list of numbers or text");
    if (values->rows != count)
        return cp_h5_fail(values->node, "has %" PRId64 " values where %" PRId64 " are needed",
                          values->rows, count);
    return CP_OK;
}

cp_status cp_h5_read_integers(cp_arena *arena, const cp_h5_values *values, int64_t count,
                              int64_t **out)
{
    CP_TRY(check_list(values, count));
    if (!cp_h5_is_numeric(values))
        return cp_h5_fail(values->node, "holds text in place of numbers");
    *out = CP_NEW(arena, int64_t, count);
    return read_all(arena, values, H5T_NATIVE_INT64, *out);
}

static cp_status read_long_integers(cp_arena *arena, const cp_h5_values *values, cp_column *out)
{
    const bool has_sign = H5Tget_sign(values->type) != H5T_SGN_NONE;
    int64_t *number = CP_NEW(arena, int64_t, values->rows);
    CP_TRY(read_all(arena, values, has_sign ? H5T_NATIVE_INT64 : H5T_NATIVE_UINT64, number));
    *out = (cp_column){.text = CP_RAW(arena, const char *, values->rows)};
    for (int64_t i = 0; i < values->rows; i++)
        out->text[i] = has_sign ? cp_format(arena, "%" PRId64, number[i])
                                : cp_format(arena, "%" PRIu64, (uint64_t)number[i]);
    return CP_OK;
}

cp_status cp_h5_read_doubles(cp_arena *arena, const cp_h5_values *values, double **out)
{
    *out = CP_NEW(arena, double, values->rows * values->cols);
    return read_all(arena, values, H5T_NATIVE_DOUBLE, *out);
}

static cp_status read_numbers(cp_arena *arena, const cp_h5_values *values, cp_column *out)
{
    double *number;
    CP_TRY(cp_h5_read_doubles(arena, values, &number));
    const H5T_class_t class = H5Tget_class(values->type);
    if (class == H5T_ENUM && H5Tget_nmembers(values->type) == 2) {
        out->flag = CP_RAW(arena, bool, values->rows);
        for (int64_t i = 0; i < values->rows; i++)
            out->flag[i] = number[i] != 0;
        cp_release(number);
        return CP_OK;
    }
    for (int64_t i = 0; class == H5T_INTEGER && i < values->rows; i++)
        if (fabs(number[i]) >= 1e15)
            return read_long_integers(arena, values, out);
    out->number = number;
    return CP_OK;
}

cp_status cp_h5_read_column(cp_arena *arena, const cp_h5_values *values, int64_t count,
                            cp_column *out)
{
    *out = (cp_column){0};
    CP_TRY(check_list(values, count));
    if (cp_h5_is_numeric(values))
        return read_numbers(arena, values, out);
    const string_buffer buffer = expect_strings(arena, values->type, count);
    const cp_status status = read_all(arena, values, buffer.type, buffer.memory);
    out->text = take_strings(arena, &buffer);
    return status;
}

cp_status cp_h5_read_text(cp_arena *arena, const cp_h5_values *values, int64_t count,
                          const char ***out)
{
    cp_column column;
    CP_TRY(cp_h5_read_column(arena, values, count, &column));
    *out = cp_column_text(arena, &column, count);
    return CP_OK;
}

cp_status cp_h5_read_dense(cp_arena *arena, const cp_h5_values *values, cp_dense *out)
{
    if (values->rank != 2 || !cp_h5_is_numeric(values))
        return cp_h5_fail(values->node, "is not a matrix of numbers");
    *out = cp_dense_new(arena, values->rows, values->cols);
    return read_all(arena, values, H5T_NATIVE_FLOAT, out->value);
}

/* Gives an attribute and the number of its values, which is 0 if it is absent. */
static cp_status open_attribute(cp_arena *arena, cp_h5 node, const char *name, hid_t *id,
                                int64_t *count)
{
    *id = H5I_INVALID_HID;
    *count = 0;
    const htri_t exists = H5Aexists(node.id, name);
    if (exists <= 0)
        return cp_h5_check(node, exists);
    CP_TRY(cp_h5_check(node, *id = cp_h5_keep(arena, H5Aopen(node.id, name, H5P_DEFAULT))));
    *count = H5Sget_simple_extent_npoints(cp_h5_keep(arena, H5Aget_space(*id)));
    return cp_h5_check(node, *count);
}

cp_status cp_h5_attribute_words(cp_arena *arena, cp_h5 node, const char *name, cp_words *out)
{
    *out = (cp_words){0};
    hid_t id;
    int64_t count;
    CP_TRY(open_attribute(arena, node, name, &id, &count));
    const hid_t type = count > 0 ? cp_h5_keep(arena, H5Aget_type(id)) : H5I_INVALID_HID;
    if (count == 0 || H5Tget_class(type) != H5T_STRING)
        return CP_OK;
    const string_buffer buffer = expect_strings(arena, type, count);
    const cp_status status = cp_h5_check(node, H5Aread(id, buffer.type, buffer.memory));
    *out = (cp_words){take_strings(arena, &buffer), count, count};
    return status;
}

cp_status cp_h5_attribute_text(cp_arena *arena, cp_h5 node, const char *name, const char **out)
{
    cp_words words;
    CP_TRY(cp_h5_attribute_words(arena, node, name, &words));
    *out = words.count > 0 ? words.item[0] : "";
    return CP_OK;
}

int64_t cp_h5_attribute_number(cp_arena *arena, cp_h5 node, const char *name)
{
    hid_t id;
    int64_t count, value = 0;
    const bool single = open_attribute(arena, node, name, &id, &count) == CP_OK && count == 1;
    return single && H5Aread(id, H5T_NATIVE_INT64, &value) >= 0 ? value : 0;
}

cp_status cp_h5_attribute_shape(cp_arena *arena, cp_h5 node, const char *name, int64_t shape[2])
{
    hid_t id;
    int64_t count;
    CP_TRY(open_attribute(arena, node, name, &id, &count));
    if (count != 2)
        return cp_h5_fail(node, "has no attribute \"%s\" of two numbers", name);
    return cp_h5_check(node, H5Aread(id, H5T_NATIVE_INT64, shape));
}
