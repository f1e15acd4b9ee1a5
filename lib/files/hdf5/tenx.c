/* Cell Ranger's HDF5 files: one group "matrix" from version 3, one for each genome before. */
#include "hdf5/dataframe.h"
#include "hdf5/layouts.h"
#include "hdf5/matrix.h"

#include <string.h>

static cp_status choose_group(cp_arena *arena, cp_h5 root, const char *genome, cp_h5 *out)
{
    cp_words children, found = {0};
    CP_TRY(cp_h5_list(arena, root, &children));
    for (int64_t i = 0; i < children.count; i++) {
        CP_TRY(cp_h5_open(arena, root, children.item[i], out));
        if (cp_h5_has(*out, "indptr"))
            cp_words_add(arena, &found, children.item[i]);
    }
    if (found.count == 0)
        return cp_h5_fail(root, "HDF5, but not h5ad, h5mu, loom or a Cell Ranger matrix (holds %s)",
                          children.count ? cp_words_summary(arena, &children, 6) : "nothing");
    if (cp_words_find(&found, "matrix") >= 0)
        return cp_h5_open(arena, root, "matrix", out);
    if (genome ? cp_words_find(&found, genome) < 0 : found.count > 1)
        return cp_h5_fail(root, "choose a genome with --genome: %s",
                          cp_words_summary(arena, &found, 20));
    return cp_h5_open(arena, root, genome ? genome : found.item[0], out);
}

static cp_status read_names(cp_arena *arena, cp_h5 group, const char *name, int64_t count,
                            const char ***out)
{
    cp_h5_values values;
    CP_TRY(cp_h5_open_values(arena, group, name, &values));
    return cp_h5_read_text(arena, &values, count, out);
}

static cp_status read_features(cp_arena *arena, cp_h5 matrix, cp_dataset *out)
{
    if (!cp_h5_has(matrix, "features")) {
        CP_TRY(read_names(arena, matrix, "genes", out->features, &out->id));
        return read_names(arena, matrix, "gene_names", out->features, &out->name);
    }
    cp_h5 features;
    cp_words names;
    CP_TRY(cp_h5_open(arena, matrix, "features", &features));
    CP_TRY(cp_h5_list(arena, features, &names));
    CP_TRY(read_names(arena, features, "id", out->features, &out->id));
    for (int64_t i = 0; i < names.count; i++) {
        const char *name = names.item[i];
        cp_h5 node;
        CP_TRY(cp_h5_open(arena, features, name, &node));
        if (name[0] == '_' || strcmp(name, "id") == 0 || cp_h5_is_group(node))
            continue;
        cp_h5_values values;
        cp_column column;
        CP_TRY(cp_h5_find_values(arena, node, NULL, &values));
        CP_TRY(cp_h5_read_column(arena, &values, out->features, &column));
        column.name = name;
        cp_columns_add(arena, &out->feature_columns, column);
    }
    out->name = cp_columns_take(arena, &out->feature_columns, "name", out->features);
    out->type = cp_columns_take(arena, &out->feature_columns, "feature_type", out->features);
    return CP_OK;
}

cp_status cp_h5_read_tenx(cp_arena *arena, cp_h5 root, const cp_read_options *options,
                          cp_dataset *out)
{
    cp_h5 group;
    cp_h5_values sizes;
    int64_t *shape;
    CP_TRY(choose_group(arena, root, options->genome, &group));
    CP_TRY(cp_h5_open_values(arena, group, "shape", &sizes));
    CP_TRY(cp_h5_read_integers(arena, &sizes, 2, &shape));
    out->source = "Cell Ranger HDF5";
    out->features = shape[0];
    out->cells = shape[1];
    CP_TRY(cp_check_shape(root.file, out->cells, out->features));
    CP_TRY(read_names(arena, group, "barcodes", out->cells, &out->barcode));
    CP_TRY(read_features(arena, group, out));

    CP_TRY(cp_h5_attribute_words(arena, root, "library_ids", &out->libraries));

    cp_h5_matrix matrix;
    CP_TRY(cp_h5_open_sparse(arena, group, out->cells, out->features, false, &matrix));
    cp_h5_attach_matrix(&matrix, out);
    return CP_OK;
}
