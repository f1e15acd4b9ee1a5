/* What AnnData keeps beside each cell: embeddings, and sometimes antibody counts. */
#include "hdf5/dataframe.h"
#include "hdf5/layouts.h"

#include "base/log.h"

#include <inttypes.h>
#include <string.h>

enum { WIDEST_EMBEDDING = 2048 };

static cp_status check_rows(cp_h5 node, int64_t rows, int64_t cells)
{
    if (rows != cells)
        return cp_h5_fail(node, "has %" PRId64 " rows for %" PRId64 " cells", rows, cells);
    return CP_OK;
}

static void leave_out(cp_h5 node, const char *cause)
{
    cp_warn("%s: %s left out: %s", node.file, node.path, cause);
}

cp_status cp_h5_add_embedding(cp_arena *arena, const cp_h5_values *values, const char *name,
                              cp_dataset *out)
{
    if (values->rank != 2 || values->cols == 0 || !cp_h5_is_numeric(values)) {
        cp_words_add(arena, &out->left_out, values->node.path);
        return CP_OK;
    }
    if (values->cols > WIDEST_EMBEDDING) {
        leave_out(values->node, "too wide for an embedding");
        return CP_OK;
    }
    cp_embedding embedding = {.name = name};
    CP_TRY(check_rows(values->node, values->rows, out->cells));
    CP_TRY(cp_h5_read_dense(arena, values, &embedding.values));
    cp_dataset_add_embedding(arena, out, embedding);
    return CP_OK;
}

/* A matrix whose columns may have names. */
typedef struct {
    cp_dense values; /* no columns unless the element is a table of numbers */
    const char **name;
} named_matrix;

static cp_status read_numeric_frame(cp_arena *arena, cp_h5 obsm, const char *name, int64_t cells,
                                    named_matrix *out)
{
    cp_h5_dataframe frame;
    CP_TRY(cp_h5_read_dataframe(arena, obsm, name, &frame));
    CP_TRY(check_rows(cp_h5_child(arena, obsm, name), frame.rows, cells));
    const cp_columns *columns = &frame.columns;
    for (int64_t col = 0; col < columns->count; col++)
        if (!columns->item[col].number)
            return CP_OK;
    out->values = cp_dense_new(arena, cells, columns->count);
    out->name = CP_RAW(arena, const char *, columns->count);
    for (int64_t col = 0; col < columns->count; col++) {
        out->name[col] = columns->item[col].name;
        for (int64_t row = 0; row < cells; row++)
            cp_row(&out->values, row)[col] = (float)columns->item[col].number[row];
        cp_release(columns->item[col].number);
    }
    return CP_OK;
}

static cp_status read_protein_array(cp_arena *arena, cp_h5 root, const cp_h5_values *values,
                                    int64_t cells, named_matrix *out)
{
    CP_TRY(check_rows(values->node, values->rows, cells));
    CP_TRY(cp_h5_read_dense(arena, values, &out->values));
    cp_h5 uns;
    cp_words entries;
    CP_TRY(cp_h5_open_dict(arena, root, "uns", &uns, &entries));
    if (cp_words_find(&entries, "protein_names") >= 0) {
        cp_h5_values names;
        CP_TRY(cp_h5_open_values(arena, uns, "protein_names", &names));
        return cp_h5_read_text(arena, &names, values->cols, &out->name);
    }
    out->name = CP_RAW(arena, const char *, values->cols);
    for (int64_t col = 0; col < values->cols; col++)
        out->name[col] = cp_format(arena, "protein_%" PRId64, col + 1);
    return CP_OK;
}

static void add_proteins(cp_arena *arena, const named_matrix *proteins, cp_dataset *out)
{
    const int64_t cells = out->cells, count = proteins->values.cols;
    /* Every value becomes an entry; the loader drops the zeros. */
    const cp_sparse matrix = {cells, count, CP_RAW(arena, int64_t, cells + 1),
                              CP_RAW(arena, int32_t, cells * count), proteins->values.value};
    for (int64_t row = 0; row <= cells; row++)
        matrix.start[row] = row * count;
    for (int64_t i = 0; i < cells * count; i++)
        matrix.index[i] = (int32_t)(i % count);
    out->next = CP_NEW(arena, cp_dataset, 1);
    *out->next = (cp_dataset){.path = out->path,
                              .source = "obsm",
                              .cells = cells,
                              .features = count,
                              .barcode = out->barcode,
                              .id = proteins->name,
                              .type = cp_repeat_text(arena, CP_ANTIBODIES, count),
                              .matrix = matrix};
}

/* The names that scvi-tools uses. They count only if no other antibodies have been read. */
static bool holds_proteins(const char *name, const cp_dataset *so_far)
{
    if (strcmp(name, "protein_expression") != 0 && strcmp(name, "protein_counts") != 0)
        return false;
    for (int64_t i = 0; so_far->type && i < so_far->features; i++)
        if (strcmp(so_far->type[i], CP_ANTIBODIES) == 0)
            return false;
    return so_far->features > 0 && !so_far->next;
}

static cp_status read_array(cp_arena *arena, cp_h5 root, cp_h5 dataset, const char *field,
                            const char *name, cp_dataset *out)
{
    cp_h5_values values;
    CP_TRY(cp_h5_find_values(arena, dataset, field, &values));
    if (!holds_proteins(name, out))
        return cp_h5_add_embedding(arena, &values, name, out);
    named_matrix proteins;
    CP_TRY(read_protein_array(arena, root, &values, out->cells, &proteins));
    add_proteins(arena, &proteins, out);
    return CP_OK;
}

static cp_status read_element(cp_arena *arena, cp_h5 root, cp_h5 obsm, const char *name,
                              cp_dataset *out)
{
    cp_h5 node;
    const char *unknown;
    CP_TRY(cp_h5_open(arena, obsm, name, &node));
    CP_TRY(cp_h5_unknown_encoding(arena, node, &unknown));
    if (unknown) {
        leave_out(node, cp_format(arena, "unknown encoding (%s)", unknown));
        return CP_OK;
    }
    if (!cp_h5_is_group(node))
        return read_array(arena, root, node, NULL, name, out);
    named_matrix table = {0};
    if (H5Aexists(node.id, "_index") > 0)
        CP_TRY(read_numeric_frame(arena, obsm, name, out->cells, &table));
    if (table.values.cols == 0)
        leave_out(node, "not a dense table of numbers");
    else if (holds_proteins(name, out))
        add_proteins(arena, &table, out);
    else
        cp_dataset_add_embedding(arena, out, (cp_embedding){name, table.values});
    return CP_OK;
}

cp_status cp_h5_read_obsm(cp_arena *arena, cp_h5 root, cp_dataset *out)
{
    if (!cp_h5_has(root, "obsm"))
        return CP_OK;
    cp_h5 obsm;
    cp_words names;
    CP_TRY(cp_h5_open(arena, root, "obsm", &obsm));
    const bool records = !cp_h5_is_group(obsm); /* anndata up to 0.6 */
    CP_TRY(records ? cp_h5_list_fields(arena, obsm, &names)
                   : cp_h5_open_dict(arena, root, "obsm", &obsm, &names));
    for (int64_t i = 0; i < names.count; i++)
        CP_TRY(records ? read_array(arena, root, obsm, names.item[i], names.item[i], out)
                       : read_element(arena, root, obsm, names.item[i], out));
    return CP_OK;
}
