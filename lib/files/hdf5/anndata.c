/* An AnnData tree: an h5ad file, or one modality of an h5mu file. */
#include "hdf5/dataframe.h"
#include "hdf5/layouts.h"
#include "hdf5/matrix.h"

#include <string.h>

/* A matrix, and the features that go with it. */
typedef struct {
    const char *name, *path; /* "X", "raw" or "layers/NAME"; and its place in the file */
    cp_h5_dataframe var;
    cp_h5_matrix matrix;
    cp_h5_value_kind kind;
} choice;

cp_status cp_h5_open_matrix(cp_arena *arena, cp_h5 node, int64_t cells, int64_t features,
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

/* X and the layers share `var`, which is read when it is first needed. */
static cp_status open_choice(cp_arena *arena, cp_h5 root, const char *name, int64_t cells,
                             cp_h5_dataframe *var, choice *out)
{
    const bool raw = strcmp(name, "raw") == 0, old = cp_h5_has(root, "raw.X");
    *out = (choice){name, !raw ? name : old ? "raw.X" : "raw/X", .var = *var};
    if (raw || !var->index)
        CP_TRY(cp_h5_read_dataframe(arena, root,
                                    !raw  ? "var"
                                    : old ? "raw.var"
                                          : "raw/var",
                                    &out->var));
    if (!raw)
        *var = out->var;
    CP_TRY(cp_check_shape(root.file, cells, out->var.rows));
    cp_h5 node;
    CP_TRY(cp_h5_open(arena, root, out->path, &node));
    return cp_h5_open_matrix(arena, node, cells, out->var.rows, &out->matrix);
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

enum { OF_COUNTS, OF_X, OF_RAW, OF_LIKELY_LAYER, OF_LAYER, OF_PART, STANDINGS };

/* Among matrices whose values are alike, the one that comes first here is meant. */
static int standing(const char *name)
{
    static const char *const usual[] = {"layers/counts", "X", "raw"};
    static const char *const likely[] = {"count", "raw", "umi", "log", "norm", "data"};
    static const char *const partial[] = {"unspliced", "ambiguous", "nascent", "velocity", "binar"};
    for (int i = 0; i < CP_LENGTH(usual); i++)
        if (strcmp(name, usual[i]) == 0)
            return OF_COUNTS + i;
    for (int i = 0; i < CP_LENGTH(partial); i++)
        if (strcasestr(name, partial[i]))
            return OF_PART;
    for (int i = 0; i < CP_LENGTH(likely); i++)
        if (strcasestr(name, likely[i]))
            return OF_LIKELY_LAYER;
    return OF_LAYER;
}

/* Counts come first, then log values of the most features, and scaled values last. Counts give way
 * to others only if they were cut down to the variable genes, not if rare genes were removed. */
static bool is_better(const choice *later, const choice *earlier)
{
    if (standing(later->name) == OF_PART)
        return false;
    if (later->kind != earlier->kind)
        return later->kind < earlier->kind;
    if (later->kind == CP_H5_WHOLE)
        return later->var.rows > 3 * earlier->var.rows;
    return later->var.rows > earlier->var.rows && standing(earlier->name) != OF_COUNTS;
}

/* A faulty matrix is an error only where it is the usual place for the counts. */
static cp_status choose_best(cp_arena *arena, cp_h5 root, const cp_words *offered, int64_t cells,
                             cp_h5_dataframe *var, choice *out)
{
    *out = (choice){.kind = CP_H5_EMPTY};
    for (int rank = 0; rank < STANDINGS; rank++) {
        for (int64_t i = 0; i < offered->count; i++) {
            const bool counted = out->kind == CP_H5_WHOLE;
            choice next;
            if (standing(offered->item[i]) != rank || (counted && rank != OF_RAW))
                continue;
            cp_status status = open_choice(arena, root, offered->item[i], cells, var, &next);
            if (status == CP_OK && counted && next.var.rows == out->var.rows)
                continue;
            if (status == CP_OK && offered->count > 1)
                status = cp_h5_judge_values(&next.matrix, &next.kind);
            if (status != CP_OK && !counted && (rank <= OF_RAW || !out->name))
                return status;
            if (status == CP_OK && (!out->name || is_better(&next, out)))
                *out = next;
        }
    }
    return CP_OK;
}

/* Scores and log values that `save` stored beside counts are not to be judged by their looks. */
static const char *stored_matrix(const cp_block *saved, const cp_words *offered)
{
    if (!saved || (!cp_block_newest(saved, "X/*", CP_ROLE_GIVEN) &&
                   !cp_block_newest(saved, "X/*", CP_ROLE_SCORES)))
        return NULL;
    const bool ours = cp_words_find(offered, "layers/counts") >= 0 &&
                      !cp_block_newest(saved, "layers/*/counts", NULL);
    return ours ? "layers/counts" : "X";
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

static cp_status choose(cp_arena *arena, cp_h5 root, const cp_words *offered, const char *wanted,
                        int64_t cells, choice *out)
{
    cp_h5_dataframe var = {0};
    if (offered->count == 0)
        return cp_h5_fail(root, "holds no matrix: no X, raw or layer");
    if (!wanted)
        return choose_best(arena, root, offered, cells, &var, out);
    const char *name = cp_h5_find_matrix(arena, offered, wanted);
    if (name)
        return open_choice(arena, root, name, cells, &var, out);
    return cp_h5_fail(root, "has no matrix \"%s\": --layer takes %s", wanted,
                      cp_words_summary(arena, offered, 20));
}

/* Further layers of counts become parts, since nothing could make them again. */
static void add_other_matrices(cp_arena *arena, cp_h5 root, const cp_words *offered,
                               const choice *chosen, bool wanted, cp_dataset *out)
{
    for (int64_t i = 0; i < offered->count; i++) {
        const char *name = offered->item[i];
        cp_h5_dataframe var = chosen->var;
        choice other;
        /* The X that `save` wrote is the counts under the size factors. */
        if (strcmp(name, chosen->name) == 0 ||
            (out->saved && strcmp(name, "X") == 0 && strcmp(chosen->name, "layers/counts") == 0))
            continue;
        if (!wanted || !cp_starts_with(name, "layers/") || strcmp(chosen->name, "raw") == 0 ||
            !cp_is_valid_name(name) ||
            open_choice(arena, root, name, out->cells, &var, &other) != CP_OK ||
            cp_h5_judge_values(&other.matrix, &other.kind) != CP_OK || other.kind != CP_H5_WHOLE) {
            cp_words_add(arena, &out->left_out, name);
            continue;
        }
        cp_dataset *layer = cp_dataset_add_part(arena, out);
        *layer = (cp_dataset){.path = out->path,
                              .cells = out->cells,
                              .features = out->features,
                              .barcode = out->barcode,
                              .id = out->id,
                              .layer = name + strlen("layers/")};
        cp_h5_attach_matrix(&other.matrix, layer);
    }
}

cp_status cp_h5_read_anndata(cp_arena *arena, cp_h5 root, const cp_read_options *options,
                             cp_dataset *out)
{
    cp_h5_dataframe obs;
    cp_words offered;
    choice chosen;
    CP_TRY(cp_h5_read_dataframe(arena, root, "obs", &obs));
    CP_TRY(cp_h5_list_matrices(arena, root, &offered));
    out->saved = options->layer ? NULL : cp_h5_read_saved(arena, root);
    CP_TRY(choose(arena, root, &offered,
                  options->layer ? options->layer : stored_matrix(out->saved, &offered), obs.rows,
                  &chosen));
    out->path = root.file;
    out->source = cp_format(arena, "h5ad, %s", chosen.path);
    out->cells = obs.rows;
    out->barcode = obs.index;
    out->cell_columns = obs.columns;
    cp_h5_name_features(arena, &chosen.var, out);
    cp_h5_attach_matrix(&chosen.matrix, out);
    CP_TRY(cp_h5_read_obsm(arena, root, out));
    add_other_matrices(arena, root, &offered, &chosen, options->extras != CP_NO_EXTRAS, out);
    cp_h5_read_extras(arena, root, options->extras, chosen.name, out);
    return CP_OK;
}
