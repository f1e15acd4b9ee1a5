#include "export/view.h"

#include "load/modality.h"

#include <string.h>

static cp_status name_cells(cp_export_view *view)
{
    const int64_t cells = view->block->cells;
    cp_labels batches;
    CP_TRY(cp_get_batches(view->block, &batches));
    CP_TRY(cp_get_text(view->block, CP_OBS_BARCODE, &view->cell));
    if (batches.levels == 1)
        return CP_OK;
    const char **joined = CP_RAW(view->arena, const char *, cells);
    for (int64_t i = 0; i < cells; i++)
        joined[i] = cp_format(view->arena, "%s_%s", batches.name[batches.code[i]], view->cell[i]);
    cp_make_distinct(view->arena, joined, cells);
    view->cell = joined;
    return CP_OK;
}

static const cp_frame *matrix_frame(const cp_export_view *view, int64_t modality)
{
    return cp_block_find(view->block,
                         CP_NAME(view->block, "X/%s", view->modalities.item[modality]));
}

/* The type from which `load` would make this modality. */
static const char *usual_type(const char *modality)
{
    static const char *const known[][2] = {{"rna", CP_GENES},
                                           {"protein", CP_ANTIBODIES},
                                           {"peaks", CP_PEAKS},
                                           {"hashtag", CP_HASHTAGS},
                                           {"unmapped", CP_UNMAPPED}};
    for (int i = 0; i < CP_LENGTH(known); i++)
        if (strcmp(modality, known[i][0]) == 0)
            return known[i][1];
    return modality;
}

static cp_status name_features(cp_export_view *view, int64_t m)
{
    cp_block *block = view->block;
    const char *modality = view->modalities.item[m];
    const char **id, **name, **type = NULL;
    CP_TRY(cp_get_text(block, CP_NAME(block, CP_VAR_ID("%s"), modality), &id));
    CP_TRY(cp_get_text(block, CP_NAME(block, CP_VAR_NAME("%s"), modality), &name));
    if (cp_block_find(block, CP_NAME(block, CP_VAR_TYPE("%s"), modality)))
        CP_TRY(cp_get_text(block, CP_NAME(block, CP_VAR_TYPE("%s"), modality), &type));
    for (int64_t i = 0, at = view->first[m]; at < view->first[m + 1]; i++, at++) {
        view->id[at] = id[i];
        view->name[at] = *name[i] ? name[i] : id[i];
        const bool fits = type && strcmp(cp_modality_of(view->arena, type[i]), modality) == 0;
        view->type[at] = fits ? type[i] : usual_type(modality);
    }
    return CP_OK;
}

cp_status cp_view_of(cp_arena *arena, cp_block *block, cp_block *common, cp_export_view *out)
{
    *out = (cp_export_view){.block = block, .common = common, .arena = arena};
    out->modalities = cp_block_list(block, "X/");
    const int64_t count = out->modalities.count;
    out->first = CP_NEW(arena, int64_t, count + 1);
    for (int64_t m = 0; m < count; m++)
        out->first[m + 1] = out->first[m] + matrix_frame(out, m)->cols;
    out->features = out->first[count];
    out->id = CP_RAW(arena, const char *, out->features);
    out->name = CP_RAW(arena, const char *, out->features);
    out->type = CP_RAW(arena, const char *, out->features);
    for (int64_t m = 0; m < count; m++)
        CP_TRY(name_features(out, m));
    return name_cells(out);
}

bool cp_view_is_transformed(const cp_export_view *view, int64_t modality)
{
    const cp_frame *matrix = matrix_frame(view, modality);
    return !cp_frame_has_role(matrix, CP_ROLE_GIVEN) &&
           !cp_frame_has_role(matrix, CP_ROLE_SCORES) &&
           cp_is_normalized(view->block, view->modalities.item[modality]);
}

cp_words cp_view_names(const cp_export_view *view, const char *prefix)
{
    const cp_words frames = cp_block_list(view->block, prefix);
    cp_words names = {0};
    for (int64_t i = 0; i < frames.count; i++) {
        const char *slash = strchr(frames.item[i], '/');
        if (slash && cp_words_find(&names, slash + 1) < 0)
            cp_words_add(view->arena, &names, slash + 1);
    }
    return names;
}

cp_status cp_view_get_loadings(const cp_export_view *view, const char *name, cp_dense *out)
{
    cp_block *block = view->block;
    cp_dense *part = CP_NEW(view->arena, cp_dense, view->modalities.count);
    int64_t widest = 0;
    for (int64_t m = 0; m < view->modalities.count; m++) {
        const char *frame = CP_NAME(block, "varm/%s/%s", view->modalities.item[m], name);
        if (cp_block_find(block, frame))
            CP_TRY(cp_get_dense(block, frame, &part[m]));
        widest = CP_MAX(widest, part[m].cols);
    }
    *out = cp_dense_new(view->arena, view->features, widest);
    for (int64_t m = 0; m < view->modalities.count; m++)
        for (int64_t row = 0; row < part[m].rows; row++)
            memcpy(cp_row(out, view->first[m] + row), cp_row(&part[m], row),
                   part[m].cols * sizeof(float));
    return CP_OK;
}
