/* What an AnnData tree holds beside its matrices, columns and embeddings. */
#include "formats/saved.h"
#include "hdf5/layouts.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* None if the group is absent or cannot be listed. */
static cp_words children_of(cp_arena *arena, cp_h5 root, const char *name, cp_h5 *group,
                            cp_words *left_out)
{
    cp_words names = {0};
    if (cp_h5_has(root, name) && (cp_h5_open(arena, root, name, group) != CP_OK ||
                                  cp_h5_list(arena, *group, &names) != CP_OK))
        cp_words_add(arena, left_out, name);
    return names;
}

const cp_block *cp_h5_read_saved(cp_arena *arena, cp_h5 root)
{
    cp_h5 uns;
    cp_column lines = {0};
    int64_t count;
    const char *unknown;
    if (!cp_h5_has(root, "uns") || cp_h5_open(arena, root, "uns", &uns) != CP_OK ||
        cp_h5_read_element(arena, uns, CP_SAVED_KEY, &count, &lines, &unknown) != CP_OK ||
        !lines.text)
        return NULL;
    return cp_described_block(arena, &(cp_words){lines.text, count, 0});
}

static bool read_loadings(cp_arena *arena, cp_h5 varm, const char *name, cp_dataset *out)
{
    cp_h5_values values;
    cp_embedding loading = {.name = name};
    if (cp_h5_open_values(arena, varm, name, &values) != CP_OK || values.rows != out->features ||
        values.cols == 0 || cp_h5_read_dense(arena, &values, &loading.values) != CP_OK)
        return false;
    out->loading = cp_resize(arena, out->loading, out->loadings + 1, sizeof loading);
    out->loading[out->loadings++] = loading;
    return true;
}

static cp_status add_edges(cp_sparse *rows, void *writer)
{
    for (int64_t e = rows->start[0]; e < rows->start[rows->rows]; e++)
        if (rows->index[e] < 0 || rows->index[e] >= rows->cols ||
            !(fabsf(rows->value[e]) <= FLT_MAX))
            return cp_fail("an edge is malformed");
    cp_sparse_tidy(rows);
    cp_matrix_append(writer, rows);
    return CP_OK;
}

static bool read_graph(cp_arena *arena, cp_h5 obsp, const char *name, cp_dataset *out)
{
    const char *frame = cp_format(arena, "obsp/%s", name);
    cp_h5 node;
    cp_h5_matrix matrix;
    cp_dataset graph = {0};
    if (!cp_is_valid_name(frame) || cp_h5_open(arena, obsp, name, &node) != CP_OK ||
        cp_h5_open_matrix(arena, node, out->cells, out->cells, &matrix) != CP_OK)
        return false;
    cp_h5_attach_matrix(&matrix, &graph);
    cp_matrix_writer *writer = cp_matrix_begin(out->extras, frame, out->cells);
    return graph.scan(&graph, add_edges, writer) == CP_OK && cp_matrix_end(writer);
}

void cp_h5_read_extras(cp_arena *arena, cp_h5 root, cp_extras wanted, const char *matrix,
                       cp_dataset *out)
{
    const struct {
        const char *group;
        bool wanted;
        bool (*read)(cp_arena *arena, cp_h5 group, const char *name, cp_dataset *out);
    } kinds[] = {
        {"varm", wanted != CP_NO_EXTRAS && strcmp(matrix, "raw") != 0, read_loadings},
        {"obsp", wanted == CP_ALL_EXTRAS, read_graph},
        {"varp", false, NULL},
    };
    cp_h5 group;
    out->extras = cp_block_new(arena, root.file, out->cells);
    for (int k = 0; k < CP_LENGTH(kinds); k++) {
        const cp_words names = children_of(arena, root, kinds[k].group, &group, &out->left_out);
        for (int64_t i = 0; i < names.count; i++)
            if (!kinds[k].wanted || !kinds[k].read(arena, group, names.item[i], out))
                cp_words_add(arena, &out->left_out, cp_h5_child(arena, group, names.item[i]).path);
    }
    const cp_words keys = children_of(arena, root, "uns", &group, &out->left_out);
    if (wanted == CP_NO_EXTRAS && keys.count > 0)
        cp_words_add(arena, &out->left_out, group.path);
    /* log1p says that X holds logarithms, which no other matrix need. */
    for (int64_t i = 0; wanted != CP_NO_EXTRAS && i < keys.count; i++)
        if (strcmp(keys.item[i], CP_SAVED_KEY) != 0 &&
            (strcmp(keys.item[i], "log1p") != 0 || strcmp(matrix, "X") == 0))
            cp_h5_read_uns(arena, group, keys.item[i], out);
}
