#include "hdf5/dataframe.h"

#include "base/limits.h"
#include "base/log.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

cp_status cp_h5_unknown_encoding(cp_arena *arena, cp_h5 element, const char **out)
{
    /* Each with its newest version. */
    static const char *const known[][2] = {
        {"anndata", "0.1.0"},
        {"array", "0.2.0"},
        {"categorical", "0.2.0"},
        {"csc_matrix", "0.1.0"},
        {"csr_matrix", "0.1.0"},
        {"dataframe", "0.2.0"},
        {"dict", "0.1.0"},
        {"nullable-boolean", "0.1.0"},
        {"nullable-integer", "0.1.0"},
        {"nullable-string-array", "0.1.0"},
        {"numeric-scalar", "0.2.0"},
        {"rec-array", "0.2.0"},
        {"string", "0.2.0"},
        {"string-array", "0.2.0"},
    };
    const char *type, *version;
    CP_TRY(cp_h5_attribute_text(arena, element, "encoding-type", &type));
    CP_TRY(cp_h5_attribute_text(arena, element, "encoding-version", &version));
    bool is_known = !*type;
    for (int i = 0; i < CP_LENGTH(known); i++)
        is_known |= strcmp(type, known[i][0]) == 0 && strverscmp(version, known[i][1]) <= 0;
    *out = is_known ? NULL : cp_format(arena, "%s %s", type, version);
    return CP_OK;
}

cp_status cp_h5_open_dict(cp_arena *arena, cp_h5 parent, const char *name, cp_h5 *dict,
                          cp_words *names)
{
    *names = (cp_words){0};
    if (!cp_h5_has(parent, name))
        return CP_OK;
    const char *unknown;
    CP_TRY(cp_h5_open(arena, parent, name, dict));
    CP_TRY(cp_h5_unknown_encoding(arena, *dict, &unknown));
    if (!unknown)
        return cp_h5_list(arena, *dict, names);
    cp_warn("%s: %s left out: unknown encoding (%s)", dict->file, dict->path, unknown);
    return CP_OK;
}

static cp_status count_rows(const cp_h5_values *values, int64_t *rows)
{
    if (values->rows > CP_MAX_CELLS)
        return cp_h5_fail(values->node, "has %" PRId64 " rows; the limit is %d", values->rows,
                          CP_MAX_CELLS);
    if (*rows < 0)
        *rows = values->rows;
    return CP_OK;
}

/* In the readers below, *rows is the length needed, or -1 to learn it. */

static cp_status read_coded(cp_arena *arena, const cp_h5_values *codes, const cp_h5_values *labels,
                            int64_t *rows, cp_column *out)
{
    int64_t *code, levels = -1;
    const char **label;
    CP_TRY(count_rows(codes, rows));
    CP_TRY(count_rows(labels, &levels));
    CP_TRY(cp_h5_read_integers(arena, codes, *rows, &code));
    CP_TRY(cp_h5_read_text(arena, labels, levels, &label));
    *out = (cp_column){.text = CP_RAW(arena, const char *, *rows)};
    const cp_labels distinct = cp_labels_from_text(arena, label, levels, CP_FIRST_SEEN);
    out->categories.names = (cp_words){distinct.name, distinct.levels, 0};
    /* anndata 0.7 marks the labels. */
    out->categories.ordered = cp_h5_attribute_number(arena, labels->node, "ordered");
    for (int64_t i = 0; i < *rows; i++) {
        if (code[i] < -1 || code[i] >= levels)
            return cp_h5_fail(codes->node,
                              "has the code %" PRId64 " but only %" PRId64 " categories", code[i],
                              levels);
        out->text[i] = code[i] < 0 ? "" : label[code[i]];
    }
    cp_release(code);
    return CP_OK;
}

static cp_status read_nullable(cp_arena *arena, cp_h5 group, int64_t *rows, cp_column *out)
{
    cp_h5_values values, mask;
    int64_t *missing;
    CP_TRY(cp_h5_open_values(arena, group, "values", &values));
    CP_TRY(cp_h5_open_values(arena, group, "mask", &mask));
    CP_TRY(count_rows(&values, rows));
    CP_TRY(cp_h5_read_column(arena, &values, *rows, out));
    CP_TRY(cp_h5_read_integers(arena, &mask, *rows, &missing));
    for (int64_t i = 0; i < *rows; i++) {
        if (!missing[i])
            continue;
        if (out->flag)
            *out = (cp_column){.text = cp_column_text(arena, out, *rows)};
        if (out->text)
            out->text[i] = "";
        if (out->number)
            out->number[i] = NAN;
    }
    cp_release(missing);
    return CP_OK;
}

static cp_status read_categorical(cp_arena *arena, cp_h5 group, int64_t *rows, cp_column *out)
{
    cp_h5 categories;
    cp_h5_values codes, labels;
    CP_TRY(cp_h5_open_values(arena, group, "codes", &codes));
    CP_TRY(cp_h5_open(arena, group, "categories", &categories));
    /* Categories may be in a nullable encoding, though none is ever missing. */
    CP_TRY(cp_h5_is_group(categories) ? cp_h5_open_values(arena, categories, "values", &labels)
                                      : cp_h5_find_values(arena, categories, NULL, &labels));
    CP_TRY(read_coded(arena, &codes, &labels, rows, out));
    out->categories.ordered = cp_h5_attribute_number(arena, group, "ordered");
    return CP_OK;
}

typedef struct {
    cp_h5 root, node;
    bool records; /* anndata up to 0.6 */
} frame_source;

/* Before anndata 0.8 a categorical is plain codes, and its labels are kept elsewhere. */
static cp_status read_plain(cp_arena *arena, const frame_source *frame, const char *name,
                            const cp_h5_values *values, int64_t *rows, cp_column *out)
{
    const char *shelf_name = frame->records ? "uns" : "__categories";
    const char *labels_name = frame->records ? cp_format(arena, "%s_categories", name) : name;
    cp_h5 shelf = frame->records ? frame->root : frame->node;
    if (H5Tget_class(values->type) == H5T_INTEGER && cp_h5_has(shelf, shelf_name)) {
        CP_TRY(cp_h5_open(arena, shelf, shelf_name, &shelf));
        if (cp_h5_has(shelf, labels_name)) {
            cp_h5_values labels;
            CP_TRY(cp_h5_open_values(arena, shelf, labels_name, &labels));
            return read_coded(arena, values, &labels, rows, out);
        }
    }
    CP_TRY(count_rows(values, rows));
    return cp_h5_read_column(arena, values, *rows, out);
}

/* Gives either the column or, in *unknown, the encoding that keeps it from being read. */
static cp_status read_member(cp_arena *arena, const frame_source *frame, const char *name,
                             int64_t *rows, cp_column *out, const char **unknown)
{
    cp_h5 node = frame->node;
    *unknown = NULL;
    if (!frame->records) {
        CP_TRY(cp_h5_open(arena, frame->node, name, &node));
        CP_TRY(cp_h5_unknown_encoding(arena, node, unknown));
    }
    if (*unknown)
        return CP_OK;
    if (cp_h5_has(node, "codes"))
        return read_categorical(arena, node, rows, out);
    if (cp_h5_has(node, "mask"))
        return read_nullable(arena, node, rows, out);
    if (!cp_h5_is_group(node)) {
        cp_h5_values values;
        CP_TRY(cp_h5_find_values(arena, node, frame->records ? name : NULL, &values));
        if (cp_h5_is_column(&values))
            return read_plain(arena, frame, name, &values, rows, out);
    }
    *unknown = "not numbers or text";
    return CP_OK;
}

/* The name of the index, and those of the columns. */
static cp_status list_members(cp_arena *arena, const frame_source *frame, const char **index,
                              cp_words *names)
{
    if (frame->records) {
        CP_TRY(cp_h5_list_fields(arena, frame->node, names));
        *index = names->count > 0 && cp_words_find(names, "index") < 0 ? names->item[0] : "index";
        return CP_OK;
    }
    const char *unknown;
    CP_TRY(cp_h5_unknown_encoding(arena, frame->node, &unknown));
    if (unknown)
        return cp_h5_fail(frame->node, "has an unknown encoding (%s)", unknown);
    CP_TRY(cp_h5_attribute_text(arena, frame->node, "_index", index));
    if (!**index)
        *index = "_index";
    return cp_h5_attribute_words(arena, frame->node, "column-order", names);
}

cp_status cp_h5_read_dataframe(cp_arena *arena, cp_h5 root, const char *name, cp_h5_dataframe *out)
{
    frame_source frame = {.root = root};
    CP_TRY(cp_h5_open(arena, root, name, &frame.node));
    frame.records = !cp_h5_is_group(frame.node);
    const char *index, *unknown;
    cp_words names;
    CP_TRY(list_members(arena, &frame, &index, &names));

    *out = (cp_h5_dataframe){.rows = -1};
    cp_column column;
    CP_TRY(read_member(arena, &frame, index, &out->rows, &column, &unknown));
    if (unknown)
        return cp_h5_fail(frame.node, "the index has an unknown encoding (%s)", unknown);
    out->index = cp_column_text(arena, &column, out->rows);

    for (int64_t i = 0; i < names.count; i++) {
        if (frame.records && strcmp(names.item[i], index) == 0)
            continue;
        CP_TRY(read_member(arena, &frame, names.item[i], &out->rows, &column, &unknown));
        column.name = names.item[i];
        if (unknown)
            cp_warn("%s: %s/%s left out: unknown encoding (%s)", root.file, frame.node.path,
                    column.name, unknown);
        else
            cp_columns_add(arena, &out->columns, column);
    }
    return CP_OK;
}

cp_status cp_h5_read_element(cp_arena *arena, cp_h5 group, const char *name, int64_t *rows,
                             cp_column *out, const char **unknown)
{
    *rows = -1;
    return read_member(arena, &(frame_source){group, group, false}, name, rows, out, unknown);
}
