#include "export/h5ad.h"

#include "export/ranking.h"

#include <inttypes.h>
#include <string.h>

/* Names that a group will take, in order: each is made legal, and distinct from the earlier. */
static const char *claim(cp_arena *arena, cp_words *taken, const char *name)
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

static void put_series(cp_h5_writer *writer, hid_t parent, const char *key, const cp_series *column,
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

/* With no index, the rows are numbered. */
static void put_sheet(cp_h5_writer *writer, hid_t parent, const char *name,
                      const cp_export_sheet *sheet, const char **index)
{
    cp_words keys = {0};
    for (int64_t i = 0; i < sheet->columns; i++)
        claim(writer->arena, &keys, sheet->column[i].name);
    if (!index) {
        index = CP_RAW(writer->arena, const char *, sheet->rows);
        for (int64_t i = 0; i < sheet->rows; i++)
            index[i] = cp_format(writer->arena, "%" PRId64, i);
    }
    const hid_t group = cp_h5_put_dataframe(writer, parent, name, index, sheet->rows, &keys);
    for (int64_t i = 0; i < sheet->columns; i++)
        put_series(writer, group, keys.item[i], &sheet->column[i], sheet->rows);
}

static cp_status put_features(cp_h5_writer *writer, const cp_export_view *view, const char **index)
{
    cp_export_sheet ours, var = {.rows = view->features};
    CP_TRY(cp_feature_sheet(view, &ours));
    cp_add_series(view->arena, &var, (cp_series){"gene_ids", CP_AS_TEXT, .text = view->id});
    cp_add_series(view->arena, &var,
                  (cp_series){"feature_types", CP_AS_GROUPS, .text = view->type});
    /* An antibody may share its gene's name, which the index then cannot keep. */
    if (cp_first_repeat(view->name, view->features))
        cp_add_series(view->arena, &var,
                      (cp_series){"feature_name", CP_AS_TEXT, .text = view->name});
    const cp_series *variable = cp_sheet_find(&ours, "variable");
    if (variable && variable->form == CP_AS_FLAGS)
        cp_add_series(view->arena, &var,
                      (cp_series){"highly_variable", CP_AS_FLAGS, .number = variable->number});
    for (int64_t i = 0; i < ours.columns; i++)
        cp_add_series(view->arena, &var, ours.column[i]);
    put_sheet(writer, writer->root, "var", &var, index);
    return CP_OK;
}

static bool any_transformed(const cp_export_view *view)
{
    for (int64_t m = 0; m < view->modalities.count; m++)
        if (cp_view_is_transformed(view, m))
            return true;
    return false;
}

static cp_status put_matrices(cp_h5_writer *writer, const cp_export_view *view)
{
    const hid_t layers = cp_h5_put_dict(writer, writer->root, "layers");
    if (view->modalities.count == 0)
        return CP_OK;
    const cp_rows *matrix;
    CP_TRY(cp_view_matrix(view, true, &matrix));
    const cp_h5_csr x = cp_h5_put_csr(writer, writer->root, "X", matrix, NULL);
    if (!any_transformed(view) || writer->status != CP_OK)
        return CP_OK;
    CP_TRY(cp_view_matrix(view, false, &matrix));
    cp_h5_put_csr(writer, layers, "counts", matrix, &x);
    return CP_OK;
}

static void put_dense(cp_h5_writer *writer, hid_t parent, const char *key, const cp_dense *matrix)
{
    const hid_t type = H5T_NATIVE_FLOAT;
    cp_h5_put_data(writer, parent, key, "array",
                   (cp_h5_data){matrix->value, type, type, matrix->rows, matrix->cols});
    cp_release(matrix->value);
}

static cp_status put_arrays(cp_h5_writer *writer, const cp_export_view *view)
{
    cp_block *block = view->block;
    const hid_t obsm = cp_h5_put_dict(writer, writer->root, "obsm");
    const hid_t varm = cp_h5_put_dict(writer, writer->root, "varm");
    const cp_words embeddings = cp_block_list(block, "obsm/"), loadings = cp_view_loadings(view);
    cp_words obsm_keys = {0}, varm_keys = {0};
    cp_dense matrix;
    for (int64_t i = 0; i < embeddings.count; i++) {
        CP_TRY(cp_get_dense(block, CP_NAME(block, "obsm/%s", embeddings.item[i]), &matrix));
        put_dense(writer, obsm, claim(view->arena, &obsm_keys, embeddings.item[i]), &matrix);
    }
    for (int64_t i = 0; i < loadings.count; i++) {
        CP_TRY(cp_view_get_loadings(view, loadings.item[i], &matrix));
        put_dense(writer, varm, claim(view->arena, &varm_keys, loadings.item[i]), &matrix);
    }
    return CP_OK;
}

/* What scanpy needs to use the graph. A cell counts as one of its own neighbours. */
static void put_neighbors(cp_h5_writer *writer, hid_t uns, const cp_block *block,
                          const int64_t *distances)
{
    const hid_t neighbors = cp_h5_put_dict(writer, uns, "neighbors");
    const hid_t params = cp_h5_put_dict(writer, neighbors, "params"), whole = H5T_NATIVE_INT64;
    cp_h5_put_string(writer, neighbors, "connectivities_key", "connectivities");
    cp_h5_put_string(writer, neighbors, "distances_key", "distances");
    cp_h5_put_string(writer, params, "method", "snn");
    const cp_words embeddings = cp_block_sources(block, CP_OBSP_SNN, "obsm/");
    if (embeddings.count > 0)
        cp_h5_put_string(writer, params, "use_rep", embeddings.item[0]);
    if (!distances)
        return;
    int64_t count = 1;
    for (int64_t row = 0; row < block->cells; row++)
        count = CP_MAX(count, distances[row + 1] - distances[row] + 1);
    cp_h5_put_data(writer, params, "n_neighbors", "numeric-scalar",
                   (cp_h5_data){&count, whole, whole, CP_H5_NONE, CP_H5_NONE});
}

static cp_status put_graphs(cp_h5_writer *writer, const cp_export_view *view, hid_t uns)
{
    cp_block *block = view->block;
    const hid_t obsp = cp_h5_put_dict(writer, writer->root, "obsp");
    cp_h5_put_dict(writer, writer->root, "varp");
    const cp_words names = cp_block_list(block, "obsp/");
    cp_words keys = {0};
    const int64_t *distances = NULL;
    for (int64_t i = 0; i < names.count; i++) {
        const char *name = names.item[i];
        const char *key = claim(view->arena, &keys, strcmp(name, "snn") ? name : "connectivities");
        const cp_rows *graph;
        CP_TRY(cp_get_rows(block, CP_NAME(block, "obsp/%s", name), &graph));
        const cp_h5_csr written = cp_h5_put_csr(writer, obsp, key, graph, NULL);
        if (strcmp(name, "distances") == 0)
            distances = written.start;
    }
    if (cp_block_find(block, CP_OBSP_SNN))
        put_neighbors(writer, uns, block, distances);
    return CP_OK;
}

static void put_result(cp_h5_writer *writer, hid_t uns, const char *key,
                       const cp_export_sheet *sheet)
{
    const cp_series *first = sheet->column;
    if (sheet->columns == 1 && first->text && strcmp(first->name, sheet->name) == 0) {
        cp_h5_put_strings(writer, uns, key, first->text, sheet->rows);
    } else if (strcmp(key, "pca") == 0) {
        const hid_t pca = cp_h5_put_dict(writer, uns, key);
        cp_words keys = {0};
        for (const cp_series *column = first; column < first + sheet->columns; column++)
            put_series(writer, pca, claim(writer->arena, &keys, column->name), column, sheet->rows);
    } else {
        put_sheet(writer, uns, key, sheet, NULL);
    }
}

static cp_status put_results(cp_h5_writer *writer, const cp_export_view *view, hid_t uns,
                             const char **index)
{
    cp_words keys = {0};
    claim(view->arena, &keys, "neighbors");
    claim(view->arena, &keys, "rank_genes_groups");
    claim(view->arena, &keys, "log1p");
    if (any_transformed(view))
        cp_h5_put_dict(writer, uns, "log1p");
    cp_export_sheet *sheet;
    int64_t count;
    CP_TRY(cp_result_sheets(view, &sheet, &count));
    for (int64_t i = 0; i < count; i++) {
        put_result(writer, uns, claim(view->arena, &keys, sheet[i].name), &sheet[i]);
        if (strcmp(sheet[i].name, "markers") == 0)
            cp_put_ranking(writer, uns, view, &sheet[i], index);
    }
    return CP_OK;
}

cp_status cp_write_h5ad(const cp_export_view *view, const char *path, const char *actual, bool gzip)
{
    cp_h5_writer writer;
    cp_export_sheet obs;
    CP_TRY(cp_cell_sheet(view, &obs));
    CP_TRY(cp_h5_create(view->arena, path, actual, gzip, &writer));
    const char **index = CP_COPY(view->arena, const char *, view->name, view->features);
    cp_make_distinct(view->arena, index, view->features);
    const hid_t uns = cp_h5_put_dict(&writer, writer.root, "uns");
    put_sheet(&writer, writer.root, "obs", &obs, view->cell);
    CP_TRY(put_features(&writer, view, index));
    CP_TRY(put_results(&writer, view, uns, index));
    CP_TRY(put_arrays(&writer, view));
    CP_TRY(put_graphs(&writer, view, uns));
    CP_TRY(put_matrices(&writer, view));
    return cp_h5_finish(&writer);
}
