#include "load/modality.h"

#include "base/log.h"
#include "formats/feature_names.h"
#include "load/columns.h"
#include "text/records.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

const char *cp_modality_of(cp_arena *arena, const char *type)
{
    static const char *const known[][2] = {
        {"", "rna"},
        {"gene_expression", "rna"},
        {"gex", "rna"},
        {"adt", "protein"},
        {"antibody_capture", "protein"},
        {"atac", "peaks"},
        {"mrna", "rna"},
        {"hto", "hashtag"},
        {"cmo", "hashtag"},
        {"hashtags", "hashtag"},
        {"hashtag_capture", "hashtag"},
        {"multiplexing_capture", "hashtag"},
    };
    char *slug = cp_format(arena, "%.100s", type);
    for (char *at = slug; *at; at++)
        *at = (char)(isalnum((unsigned char)*at) ? tolower((unsigned char)*at) : '_');
    for (int i = 0; i < CP_LENGTH(known); i++)
        if (cp_are_same_words(slug, known[i][0]))
            return known[i][1];
    return slug;
}

static cp_status name_features(cp_arena *arena, const char *usual_type, cp_modality *modality)
{
    const cp_dataset *data = modality->data;
    modality->id = CP_RAW(arena, const char *, modality->count);
    modality->symbol = CP_RAW(arena, const char *, modality->count);
    modality->type = CP_RAW(arena, const char *, modality->count);
    bool ids_are_names = true;
    for (int64_t i = 0; i < modality->count; i++) {
        const int32_t f = modality->feature[i];
        const char *id = data->id[f], *name = data->name && *data->name[f] ? data->name[f] : id;
        modality->id[i] = *id ? id : name;
        modality->symbol[i] = name;
        modality->type[i] = data->type && *data->type[f] ? data->type[f] : usual_type;
        ids_are_names &= strcmp(id, name) == 0;
        if (!*name)
            return cp_fail("%s: feature %d has no name", data->path, f + 1);
        if (!cp_is_utf8(id) || !cp_is_utf8(name) || !cp_is_utf8(modality->type[i]))
            return cp_fail("%s: the name of feature %d is not UTF-8 text", data->path, f + 1);
    }
    const char *date = cp_first_date(modality->symbol, modality->count);
    if (date)
        cp_warn("%s: the gene name \"%s\" looks like a date made by a spreadsheet", data->path,
                date);
    const int64_t repeats = cp_make_distinct(arena, modality->id, modality->count);
    if (repeats > 0)
        cp_warn("%s: %" PRId64 " repeated feature id%s made distinct with -1, -2 and so on",
                data->path, repeats, cp_plural(repeats));
    if (ids_are_names)
        modality->symbol = modality->id;
    else
        cp_make_distinct(arena, modality->symbol, modality->count);
    return CP_OK;
}

static cp_labels group_by_type(cp_arena *arena, const cp_dataset *data, const char *usual_type)
{
    const char **name = CP_RAW(arena, const char *, data->features);
    for (int64_t f = 0; f < data->features; f++) {
        const bool same = f > 0 && (!data->type || !strcmp(data->type[f], data->type[f - 1]));
        name[f] =
            same ? name[f - 1] : cp_modality_of(arena, data->type ? data->type[f] : usual_type);
    }
    return cp_labels_from_text(arena, name, data->features, CP_FIRST_SEEN);
}

static bool is_present(const cp_modalities *all, const char *name)
{
    for (int m = 0; m < all->count; m++)
        if (strcmp(all->item[m].name, name) == 0)
            return true;
    return false;
}

/* A layer has the modalities of the first part. */
static cp_status add_layer(cp_arena *arena, const cp_dataset *data, cp_modalities *all)
{
    for (int m = 0; m < all->count && all->item[m].data == all->item->data; m++) {
        if (all->count == CP_MAX_MODALITIES)
            return cp_fail("%s: more than %d matrices of counts", data->path, CP_MAX_MODALITIES);
        cp_modality next = all->item[m];
        next.data = data;
        next.frame = cp_format(arena, "layers/%s/%s", next.name, data->layer);
        all->item[all->count++] = next;
    }
    return CP_OK;
}

cp_status cp_add_modalities(cp_arena *arena, const cp_dataset *data, cp_modalities *all)
{
    if (data->layer)
        return add_layer(arena, data, all);
    const bool peaks = !data->type && cp_are_peaks(data->id, data->features);
    const char *usual_type = peaks ? CP_PEAKS : CP_GENES;
    const cp_labels groups = group_by_type(arena, data, usual_type);
    if (all->count + groups.levels > CP_MAX_MODALITIES)
        return cp_fail("%s: %d feature types; the limit is %d", data->path,
                       all->count + groups.levels, CP_MAX_MODALITIES);
    const cp_members members = cp_group_members(arena, groups.code, groups.count, groups.levels);
    for (int32_t g = 0; g < groups.levels; g++) {
        if (data->modality && strcmp(groups.name[g], data->modality) != 0)
            continue;
        cp_modality next = {.name = groups.name[g],
                            .data = data,
                            .count = groups.size[g],
                            .feature = members.item + members.start[g],
                            .place = CP_RAW(arena, int32_t, data->features)};
        for (int copy = 2; is_present(all, next.name); copy++)
            next.name = cp_format(arena, "%s_%d", groups.name[g], copy);
        if (next.name != groups.name[g])
            cp_warn("%s: a further set of %s features becomes the modality %s", data->path,
                    groups.name[g], next.name);
        next.frame = cp_format(arena, "X/%s", next.name);
        memset(next.place, -1, data->features * sizeof *next.place);
        for (int32_t i = 0; i < next.count; i++)
            next.place[next.feature[i]] = i;
        CP_TRY(name_features(arena, usual_type, &next));
        all->item[all->count++] = next;
    }
    return CP_OK;
}

void cp_put_features(cp_block *block, const cp_modality *modality)
{
    const char *place = CP_NAME(block, "var/%s", modality->name);
    cp_put_text(block, CP_NAME(block, "%s/id", place), modality->id, modality->count)->role =
        modality->data->detected_only ? CP_ROLE_DETECTED : "";
    cp_put_text(block, CP_NAME(block, "%s/name", place), modality->symbol, modality->count);
    cp_put_text(block, CP_NAME(block, "%s/type", place), modality->type, modality->count);
    const cp_columns *columns = &modality->data->feature_columns;
    for (int64_t c = 0; c < columns->count; c++) {
        const cp_column part =
            cp_column_take(block->scratch, &columns->item[c], modality->feature, modality->count);
        cp_put_column(block, cp_free_column_frame(block->scratch, place, part.name, columns), &part,
                      modality->count);
    }
    for (int64_t l = 0; l < modality->data->loadings; l++) {
        const cp_embedding *loading = &modality->data->loading[l];
        const cp_dense part =
            cp_dense_take(block->scratch, &loading->values, modality->feature, modality->count);
        cp_put_dense(block,
                     cp_column_frame(block->scratch, CP_NAME(block, "varm/%s", modality->name),
                                     loading->name),
                     &part);
    }
}
