/* An h5mu file: an AnnData tree for each modality, and cell columns and embeddings for all. */
#include "base/log.h"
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

cp_status cp_h5_list_modalities(cp_arena *arena, cp_h5 root, cp_words *out)
{
    cp_h5 mod;
    cp_words names, stated;
    CP_TRY(cp_h5_open(arena, root, "mod", &mod));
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
    return CP_OK;
}

typedef struct {
    const char *name;
    cp_h5 tree;
    bool has_layer; /* the one that the user asked for */
    cp_dataset *part;
} modality;

/* Leaves out those with no matrix, such as receptor sequences. */
static cp_status open_modalities(cp_arena *arena, cp_h5 root, const char *layer, modality **out,
                                 int64_t *count)
{
    cp_h5 mod;
    cp_words names, matrices;
    CP_TRY(cp_h5_open(arena, root, "mod", &mod));
    CP_TRY(cp_h5_list_modalities(arena, root, &names));
    *out = CP_NEW(arena, modality, names.count);
    *count = 0;
    for (int64_t i = 0; i < names.count; i++) {
        modality next = {.name = names.item[i]};
        CP_TRY(cp_h5_open(arena, mod, next.name, &next.tree));
        CP_TRY(cp_h5_list_matrices(arena, next.tree, &matrices));
        next.has_layer = layer && cp_h5_find_matrix(arena, &matrices, layer);
        if (matrices.count > 0)
            (*out)[(*count)++] = next;
        else
            cp_warn("%s: %s left out: it has no matrix", root.file, next.tree.path);
    }
    return *count > 0 ? CP_OK : cp_h5_fail(mod, "holds no matrix");
}

static const char *first_type(const modality *m)
{
    return m->part->features > 0 ? m->part->type[0] : "";
}

/* Hashtags and antibodies share a feature type, yet must stay apart. The type goes to the
 * modality whose name stands for it, else to the first; the others' names become their types. */
static void separate_types(cp_arena *arena, const modality *all, int64_t count)
{
    for (const modality *a = all; a < all + count; a++) {
        for (const modality *b = a + 1; b < all + count; b++) {
            const char *type = first_type(a);
            if (strcmp(type, first_type(b)) != 0)
                continue;
            const bool b_owns = strcmp(type_of_modality(b->name), type) == 0 &&
                                strcmp(type_of_modality(a->name), type) != 0;
            const modality *other = b_owns ? a : b;
            other->part->type = cp_repeat_text(arena, other->name, other->part->features);
        }
    }
}

/* The root's columns and embeddings. Those of the first modality yield their names to them. */
static cp_status read_joint(cp_arena *arena, cp_h5 root, const char *first_name, cp_dataset *first)
{
    cp_h5_dataframe obs;
    CP_TRY(cp_h5_read_dataframe(arena, root, "obs", &obs));
    cp_dataset *joint = cp_dataset_add_part(arena, first);
    *joint = (cp_dataset){.path = root.file,
                          .source = "obs",
                          .cells = obs.rows,
                          .barcode = obs.index,
                          .cell_columns = obs.columns};
    CP_TRY(cp_h5_read_obsm(arena, root, joint));
    cp_h5_read_extras(arena, root, CP_NO_EXTRAS, "", joint);
    for (int64_t i = 0; i < first->embeddings; i++)
        for (int64_t j = 0; j < joint->embeddings; j++)
            if (strcmp(first->embedding[i].name, joint->embedding[j].name) == 0)
                first->embedding[i].name =
                    cp_format(arena, "%s_%s", first->embedding[i].name, first_name);
    return CP_OK;
}

static cp_status read_modality(cp_arena *arena, const modality *m, const char *layer, bool first)
{
    cp_dataset *part = m->part;
    CP_TRY(cp_h5_read_anndata(arena, m->tree, &(cp_read_options){.layer = layer}, part));
    part->saved = NULL;
    if (!part->type)
        part->type = cp_repeat_text(arena, type_of_modality(m->name), part->features);
    /* Each modality may have an "X_pca". */
    for (int64_t i = 0; !first && i < part->embeddings; i++)
        part->embedding[i].name = cp_format(arena, "%s_%s", part->embedding[i].name, m->name);
    return CP_OK;
}

/* With axis=1 the parts are samples. The root's cells are all of theirs, so its columns can be
 * joined only if no two samples share a barcode. */
static cp_status read_sample(cp_arena *arena, cp_h5 root, const cp_read_options *options,
                             cp_dataset *out)
{
    cp_h5 mod, tree;
    CP_TRY(cp_h5_open(arena, root, "mod", &mod));
    CP_TRY(cp_h5_open(arena, mod, options->member, &tree));
    CP_TRY(cp_h5_read_anndata(arena, tree, options, out));
    out->saved = NULL;
    out->source = cp_format(arena, "h5mu, %s", ((const cp_h5_matrix *)out->state)->node.path);
    if (!cp_h5_has(root, "obs"))
        return CP_OK;
    cp_dataset *last = out;
    while (last->next)
        last = last->next;
    CP_TRY(read_joint(arena, root, options->member, out));
    const cp_dataset *joint = last->next;
    if (joint && joint->cells > 0 && cp_first_repeat(joint->barcode, joint->cells))
        last->next = NULL;
    return CP_OK;
}

cp_status cp_h5_read_mudata(cp_arena *arena, cp_h5 root, const cp_read_options *options,
                            cp_dataset *out)
{
    if (options->member)
        return read_sample(arena, root, options, out);
    modality *all;
    int64_t count;
    CP_TRY(open_modalities(arena, root, options->layer, &all, &count));
    bool any_has_layer = false;
    for (int64_t i = 0; i < count; i++)
        any_has_layer |= all[i].has_layer;

    cp_words sources = {0};
    for (int64_t i = 0; i < count; i++) {
        all[i].part = i == 0 ? out : cp_dataset_add_part(arena, out);
        const char *layer = all[i].has_layer || !any_has_layer ? options->layer : NULL;
        CP_TRY(read_modality(arena, &all[i], layer, i == 0));
        cp_words_add(arena, &sources, ((const cp_h5_matrix *)all[i].part->state)->node.path);
    }
    separate_types(arena, all, count);
    out->source = cp_format(arena, "h5mu, %s", cp_words_summary(arena, &sources, 6));
    return cp_h5_has(root, "obs") ? read_joint(arena, root, all[0].name, out) : CP_OK;
}
