/* An h5mu file: an AnnData tree for each modality, and cell columns and embeddings for all. */
#include "hdf5/dataframe.h"
#include "hdf5/layouts.h"
#include "hdf5/matrix.h"

#include <string.h>
#include <strings.h>

/* The feature type that the name of a modality stands for. */
static const char *type_of_modality(const char *name)
{
    static const char *const usual[][2] = {
        {"rna", CP_GENES},          {"gex", CP_GENES},      {"prot", CP_ANTIBODIES},
        {"protein", CP_ANTIBODIES}, {"adt", CP_ANTIBODIES}, {"proteins", CP_ANTIBODIES},
        {"cite", CP_ANTIBODIES},    {"atac", CP_PEAKS},     {"peaks", CP_PEAKS},
    };
    for (int i = 0; i < CP_LENGTH(usual); i++)
        if (strcasecmp(name, usual[i][0]) == 0)
            return usual[i][1];
    return name;
}

/* As "mod-order" has them, else RNA first. */
static cp_status list_modalities(cp_arena *arena, cp_h5 mod, cp_words *out)
{
    cp_words names, stated;
    CP_TRY(cp_h5_list(arena, mod, &names));
    CP_TRY(cp_h5_attribute_words(arena, mod, "mod-order", &stated));
    for (int64_t i = 0; i < names.count; i++)
        if (strcmp(type_of_modality(names.item[i]), CP_GENES) == 0)
            cp_words_add(arena, &stated, names.item[i]);
    for (int64_t i = 0; i < names.count; i++)
        cp_words_add(arena, &stated, names.item[i]);
    *out = (cp_words){0};
    for (int64_t i = 0; i < stated.count; i++)
        if (cp_words_find(&names, stated.item[i]) >= 0 && cp_words_find(out, stated.item[i]) < 0)
            cp_words_add(arena, out, stated.item[i]);
    return out->count > 0 ? CP_OK : cp_h5_fail(mod, "holds no modality");
}

/* Keeps a part apart from the earlier ones: hashtags and antibodies share a feature type, and
 * each modality may have an "X_pca". */
static void set_apart(cp_arena *arena, const cp_dataset *first, const char *name, cp_dataset *part)
{
    if (!part->type)
        part->type = cp_h5_repeat(arena, type_of_modality(name), part->features);
    for (const cp_dataset *earlier = first; earlier != part; earlier = earlier->next)
        if (earlier->features > 0 && part->features > 0 &&
            strcmp(earlier->type[0], part->type[0]) == 0)
            part->type = cp_h5_repeat(arena, name, part->features);
    for (int64_t i = 0; part != first && i < part->embeddings; i++)
        part->embedding[i].name = cp_format(arena, "%s_%s", part->embedding[i].name, name);
}

static cp_dataset *append_part(cp_arena *arena, cp_dataset *first)
{
    while (first->next)
        first = first->next;
    return first->next = CP_NEW(arena, cp_dataset, 1);
}

/* The root's columns and embeddings. Those of the first modality yield their names to them. */
static cp_status read_joint(cp_arena *arena, cp_h5 root, const char *first_name, cp_dataset *first)
{
    cp_h5_dataframe obs;
    CP_TRY(cp_h5_read_dataframe(arena, root, "obs", &obs));
    cp_dataset *joint = append_part(arena, first);
    *joint = (cp_dataset){.path = root.file,
                          .source = "obs",
                          .cells = obs.rows,
                          .barcode = obs.index,
                          .cell_columns = obs.columns};
    CP_TRY(cp_h5_read_obsm(arena, root, joint));
    for (int64_t i = 0; i < first->embeddings; i++)
        for (int64_t j = 0; j < joint->embeddings; j++)
            if (strcmp(first->embedding[i].name, joint->embedding[j].name) == 0)
                first->embedding[i].name =
                    cp_format(arena, "%s_%s", first->embedding[i].name, first_name);
    return CP_OK;
}

cp_status cp_h5_read_mudata(cp_arena *arena, cp_h5 root, const cp_read_options *options,
                            cp_dataset *out)
{
    cp_h5 mod;
    cp_words names, sources = {0};
    CP_TRY(cp_h5_open(arena, root, "mod", &mod));
    CP_TRY(list_modalities(arena, mod, &names));
    for (int64_t i = 0; i < names.count; i++) {
        cp_dataset *part = i == 0 ? out : append_part(arena, out);
        cp_h5 tree;
        CP_TRY(cp_h5_open(arena, mod, names.item[i], &tree));
        CP_TRY(cp_h5_read_anndata(arena, tree, options, part));
        set_apart(arena, out, names.item[i], part);
        cp_words_add(arena, &sources, ((const cp_h5_matrix *)part->state)->node.path);
    }
    out->source = cp_format(arena, "h5mu, %s", cp_words_summary(arena, &sources, 6));
    return cp_h5_has(root, "obs") ? read_joint(arena, root, names.item[0], out) : CP_OK;
}
