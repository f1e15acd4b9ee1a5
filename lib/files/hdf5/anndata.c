/* An AnnData tree: an h5ad file, or one modality of an h5mu file. */
#include "hdf5/dataframe.h"
#include "hdf5/layouts.h"
#include "hdf5/matrix.h"

#include <string.h>

/* A matrix, and the features that go with it. */
typedef struct {
    const char *path;
    cp_h5_dataframe var;
    cp_h5_matrix matrix;
} choice;

static cp_status open_matrix(cp_arena *arena, cp_h5 node, int64_t cells, int64_t features,
                             cp_h5_matrix *out)
{
    const char *unknown, *format, *old_format;
    CP_TRY(cp_h5_unknown_encoding(arena, node, &unknown));
    if (unknown)
        return cp_h5_fail(node, "has an unknown encoding (%s)", unknown);
    if (!cp_h5_is_group(node))
        return cp_h5_open_dense(arena, node, cells, features, false, out);

    CP_TRY(cp_h5_attribute_text(arena, node, "encoding-type", &format));
    CP_TRY(cp_h5_attribute_text(arena, node, "h5sparse_format", &old_format));
    const char *order = *format ? format : old_format;
    if (strncmp(order, "csr", 3) != 0 && strncmp(order, "csc", 3) != 0)
        return cp_h5_fail(node, "is neither a CSR nor a CSC matrix");
    int64_t shape[2];
    CP_TRY(cp_h5_attribute_shape(arena, node, *format ? "shape" : "h5sparse_shape", shape));
    if (shape[0] != cells || shape[1] != features)
        return cp_h5_fail_shape(node, shape[0], shape[1], cells, features);
    return cp_h5_open_sparse(arena, node, cells, features, order[2] == 'c', out);
}

/* `name` is "X", "raw" or "layers/NAME". */
static cp_status open_choice(cp_arena *arena, cp_h5 root, const char *name, int64_t cells,
                             choice *out)
{
    const bool raw = strcmp(name, "raw") == 0, old = cp_h5_has(root, "raw.X");
    out->path = !raw ? name : old ? "raw.X" : "raw/X";
    CP_TRY(cp_h5_read_dataframe(arena, root,
                                !raw  ? "var"
                                : old ? "raw.var"
                                      : "raw/var",
                                &out->var));
    CP_TRY(cp_check_shape(root.file, cells, out->var.rows));
    cp_h5 node;
    CP_TRY(cp_h5_open(arena, root, out->path, &node));
    return open_matrix(arena, node, cells, out->var.rows, &out->matrix);
}

/* Adds `name` if the child `path` of `group` is there. Newer versions store an absent one as an
 * element encoded as "null". */
static cp_status offer(cp_arena *arena, cp_h5 group, const char *path, const char *name,
                       cp_words *out)
{
    if (!cp_h5_has(group, path))
        return CP_OK;
    cp_h5 node;
    const char *encoding;
    CP_TRY(cp_h5_open(arena, group, path, &node));
    CP_TRY(cp_h5_attribute_text(arena, node, "encoding-type", &encoding));
    if (strcmp(encoding, "null") != 0)
        cp_words_add(arena, out, name);
    return CP_OK;
}

cp_status cp_h5_list_matrices(cp_arena *arena, cp_h5 root, cp_words *out)
{
    *out = (cp_words){0};
    cp_h5 group;
    CP_TRY(offer(arena, root, "X", "X", out));
    CP_TRY(offer(arena, root, "raw.X", "raw", out));
    if (cp_h5_has(root, "raw")) {
        CP_TRY(cp_h5_open(arena, root, "raw", &group));
        CP_TRY(offer(arena, group, "X", "raw", out));
    }
    cp_words layers;
    CP_TRY(cp_h5_open_dict(arena, root, "layers", &group, &layers));
    for (int64_t i = 0; i < layers.count; i++)
        cp_words_add(arena, out, cp_format(arena, "layers/%s", layers.item[i]));
    return CP_OK;
}

/* The layer "counts"; else raw, if it holds counts and X does not; else X. */
static cp_status choose_counts(cp_arena *arena, cp_h5 root, const cp_words *offered, int64_t cells,
                               choice *out)
{
    if (cp_words_find(offered, "layers/counts") >= 0)
        return open_choice(arena, root, "layers/counts", cells, out);
    if (offered->count == 1)
        return open_choice(arena, root, offered->item[0], cells, out);
    if (cp_words_find(offered, "X") < 0)
        return cp_h5_fail(root, "has no X: choose a matrix with --layer: %s",
                          cp_words_summary(arena, offered, 20));
    CP_TRY(open_choice(arena, root, "X", cells, out));
    if (cp_words_find(offered, "raw") < 0)
        return CP_OK;
    bool counts;
    CP_TRY(cp_h5_looks_like_counts(&out->matrix, &counts));
    if (counts)
        return CP_OK;
    choice raw;
    CP_TRY(open_choice(arena, root, "raw", cells, &raw));
    CP_TRY(cp_h5_looks_like_counts(&raw.matrix, &counts));
    if (counts)
        *out = raw;
    return CP_OK;
}

const char *cp_h5_find_matrix(cp_arena *arena, const cp_words *offered, const char *wanted)
{
    const char *spellings[] = {strcmp(wanted, "raw/X") == 0 ? "raw" : wanted,
                               cp_format(arena, "layers/%s", wanted)};
    for (int i = 0; i < CP_LENGTH(spellings); i++)
        if (cp_words_find(offered, spellings[i]) >= 0)
            return spellings[i];
    return NULL;
}

static cp_status choose(cp_arena *arena, cp_h5 root, const char *wanted, int64_t cells, choice *out)
{
    cp_words offered;
    CP_TRY(cp_h5_list_matrices(arena, root, &offered));
    if (offered.count == 0)
        return cp_h5_fail(root, "holds no matrix: no X, raw or layer");
    if (!wanted)
        return choose_counts(arena, root, &offered, cells, out);
    const char *name = cp_h5_find_matrix(arena, &offered, wanted);
    if (name)
        return open_choice(arena, root, name, cells, out);
    return cp_h5_fail(root, "has no matrix \"%s\": --layer takes %s", wanted,
                      cp_words_summary(arena, &offered, 20));
}

/* Takes a column, with the index in place of its gaps. NULL if it is absent. */
static const char **take_filled(cp_arena *arena, cp_h5_dataframe *var, const char *name)
{
    const char **text = cp_h5_take_column(arena, &var->columns, name, var->rows);
    for (int64_t i = 0; text && i < var->rows; i++)
        if (!*text[i])
            text[i] = var->index[i];
    return text;
}

static void name_features(cp_arena *arena, cp_h5_dataframe *var, cp_dataset *out)
{
    static const char *const symbols[] = {"gene_symbols", "gene_symbol", "gene_names",
                                          "gene_name",    "symbol",      "Symbol"};
    out->features = var->rows;
    out->id = take_filled(arena, var, "gene_ids");
    out->name = take_filled(arena, var, "feature_name");
    const bool ensembl = var->rows > 0 && strncmp(var->index[0], "ENS", 3) == 0;
    for (int i = 0; i < CP_LENGTH(symbols) && ensembl && !out->name; i++)
        out->name = take_filled(arena, var, symbols[i]);
    out->id = out->id ? out->id : var->index;
    out->name = out->name ? out->name : var->index;
    out->type = cp_h5_take_column(arena, &var->columns, "feature_types", var->rows);
    for (int64_t i = 0; out->type && i < var->rows; i++)
        if (!*out->type[i])
            out->type[i] = CP_GENES;
    out->feature_columns = var->columns;
}

cp_status cp_h5_read_anndata(cp_arena *arena, cp_h5 root, const cp_read_options *options,
                             cp_dataset *out)
{
    cp_h5_dataframe obs;
    choice chosen;
    CP_TRY(cp_h5_read_dataframe(arena, root, "obs", &obs));
    CP_TRY(choose(arena, root, options->layer, obs.rows, &chosen));
    out->path = root.file;
    out->source = cp_format(arena, "h5ad, %s", chosen.path);
    out->cells = obs.rows;
    out->barcode = obs.index;
    out->cell_columns = obs.columns;
    name_features(arena, &chosen.var, out);
    cp_h5_attach_matrix(&chosen.matrix, out);
    return cp_h5_read_obsm(arena, root, out);
}
