#include "export/h5ad.h"

#include "export/dataframe.h"
#include "export/matrix.h"
#include "export/ranking.h"
#include "export/uns.h"
#include "formats/saved.h"
#include "hdf5/csr.h"
#include "hdf5/watch.h"

#include <string.h>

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
    cp_h5_put_sheet(writer, writer->root, "var", &var, index);
    return CP_OK;
}

static bool any_transformed(const cp_export_view *view)
{
    for (int64_t m = 0; m < view->modalities.count; m++)
        if (cp_view_is_transformed(view, m))
            return true;
    return false;
}

static const int64_t *put_sparse(cp_h5_writer *writer, hid_t parent, const char *key,
                                 const cp_export_matrix *matrix)
{
    return cp_h5_put_csr(writer, matrix->before, &(cp_h5_csr){parent, key, matrix->values}, 1);
}

static cp_status put_matrices(cp_h5_writer *writer, const cp_export_view *view)
{
    const hid_t layers = cp_h5_put_dict(writer, writer->root, "layers");
    if (view->modalities.count == 0)
        return CP_OK;
    cp_export_matrix x, layer = {0};
    cp_words keys = {0};
    CP_TRY(cp_view_matrix(view, true, &x));
    if (any_transformed(view)) {
        CP_TRY(cp_view_matrix(view, false, &layer));
        cp_claim_key(view->arena, &keys, "counts");
    }
    const cp_h5_csr both[] = {{writer->root, "X", x.values}, {layers, "counts", layer.values}};
    const bool together = layer.values && cp_share_entries(&layer, &x);
    cp_h5_put_csr(writer, x.before, both, together ? 2 : 1);
    if (layer.values && !together)
        put_sparse(writer, layers, "counts", &layer);
    const cp_words names = cp_view_names(view, "layers/");
    for (int64_t i = 0; i < names.count; i++) {
        CP_TRY(cp_view_layer(view, names.item[i], &layer));
        put_sparse(writer, layers, cp_claim_key(view->arena, &keys, names.item[i]), &layer);
    }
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
    const cp_words embeddings = cp_block_list(block, "obsm/"),
                   loadings = cp_view_names(view, "varm/");
    cp_words obsm_keys = {0}, varm_keys = {0};
    cp_dense matrix;
    for (int64_t i = 0; i < embeddings.count; i++) {
        CP_TRY(cp_get_dense(block, CP_NAME(block, "obsm/%s", embeddings.item[i]), &matrix));
        put_dense(writer, obsm, cp_claim_key(view->arena, &obsm_keys, embeddings.item[i]), &matrix);
    }
    for (int64_t i = 0; i < loadings.count; i++) {
        CP_TRY(cp_view_get_loadings(view, loadings.item[i], &matrix));
        put_dense(writer, varm, cp_claim_key(view->arena, &varm_keys, loadings.item[i]), &matrix);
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
    if (cp_block_find(block, CP_OBSP_SNN))
        cp_claim_key(view->arena, &keys, "connectivities");
    for (int64_t i = 0; i < names.count; i++) {
        const char *name = names.item[i];
        const char *key =
            strcmp(name, "snn") ? cp_claim_key(view->arena, &keys, name) : "connectivities";
        cp_export_matrix graph;
        CP_TRY(cp_get_export_matrix(block, CP_NAME(block, "obsp/%s", name), &graph));
        const int64_t *start = put_sparse(writer, obsp, key, &graph);
        if (strcmp(name, "distances") == 0)
            distances = start;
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
            cp_h5_put_series(writer, pca, cp_claim_key(writer->arena, &keys, column->name), column,
                             sheet->rows);
    } else {
        cp_h5_put_sheet(writer, uns, key, sheet, NULL);
    }
}

static cp_status put_results(cp_h5_writer *writer, const cp_export_view *view, hid_t uns,
                             const char **index)
{
    cp_words keys = {0}, record;
    CP_TRY(cp_describe_block(view->block, view->came_pooled, &record));
    cp_h5_put_strings(writer, uns, cp_claim_key(view->arena, &keys, CP_SAVED_KEY), record.item,
                      record.count);
    if (cp_block_find(view->block, CP_OBSP_SNN))
        cp_claim_key(view->arena, &keys, "neighbors");
    if (any_transformed(view))
        cp_h5_put_dict(writer, uns, cp_claim_key(view->arena, &keys, "log1p"));
    cp_export_sheet *sheet;
    int64_t count;
    CP_TRY(cp_result_sheets(view, &sheet, &count));
    for (int64_t i = 0; i < count; i++) {
        put_result(writer, uns, cp_claim_key(view->arena, &keys, sheet[i].name), &sheet[i]);
        if (strcmp(sheet[i].name, "markers") == 0)
            CP_TRY(cp_put_ranking(writer, uns,
                                  cp_claim_key(view->arena, &keys, "rank_genes_groups"), view,
                                  &sheet[i], index));
    }
    return cp_put_input_uns(writer, uns, &keys, view->block);
}

/* scanpy takes groups only from a categorical. */
static cp_status make_marker_groups(const cp_export_view *view, cp_export_sheet *obs)
{
    const char *by;
    CP_TRY(cp_ranking_column(view->block, &by));
    for (cp_series *column = obs->column; by && column < obs->column + obs->columns; column++) {
        if (strcmp(column->name, by) != 0 || column->text)
            continue;
        column->form = CP_AS_GROUPS;
        CP_TRY(cp_get_text(view->block, CP_NAME(view->block, "obs/%s", by), &column->text));
    }
    return CP_OK;
}

cp_status cp_write_h5ad(const cp_export_view *view, const char *path, const char *actual, bool gzip)
{
    cp_h5_writer writer;
    cp_export_sheet obs;
    CP_TRY(cp_cell_sheet(view, &obs));
    CP_TRY(make_marker_groups(view, &obs));
    CP_TRY(cp_h5_create(view->arena, path, actual, gzip, &writer));
    const char **index = CP_COPY(view->arena, const char *, view->name, view->features);
    cp_make_distinct(view->arena, index, view->features);
    const hid_t uns = cp_h5_put_dict(&writer, writer.root, "uns");
    cp_h5_put_sheet(&writer, writer.root, "obs", &obs, view->cell);
    CP_TRY(put_features(&writer, view, index));
    CP_TRY(put_results(&writer, view, uns, index));
    CP_TRY(put_arrays(&writer, view));
    CP_TRY(put_graphs(&writer, view, uns));
    CP_TRY(put_matrices(&writer, view));
    return cp_h5_finish(&writer);
}

/* anndata keeps the history when it writes the file again, but not the order of creation. */
bool cp_is_own_h5ad(cp_arena *arena, const char *path)
{
    cp_arena *scratch = cp_arena_new(arena);
    cp_h5 root, uns;
    cp_h5_watcher.begin_file(scratch, path);
    const bool ours = cp_h5_open_file(scratch, path, &root) == CP_OK &&
                      cp_h5_open(scratch, root, "uns", &uns) == CP_OK &&
                      cp_h5_has(uns, "history") && cp_h5_keeps_order(scratch, uns);
    cp_arena_free(scratch);
    return ours;
}
