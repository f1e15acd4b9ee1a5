/* The views with a row for each cell, feature or table row. */
#include "show/show.h"

#include <string.h>

cp_words cp_header(cp_arena *arena, const char *names)
{
    return cp_split_commas(arena, &(cp_words){&names, 1, 0});
}

/* A frame that the block lacks is a column of NA. */
static cp_status add_frame(cp_block *block, cp_show_sheet *sheet, const char *name)
{
    cp_array array = cp_array_new(block->scratch, CP_UTF8, 1, 1);
    if (cp_block_find(block, name))
        CP_TRY(cp_get_array(block, name, &array));
    cp_sheet_add(block->scratch, sheet, array);
    return CP_OK;
}

cp_status cp_sheet_add_cell_keys(cp_block *block, cp_show_sheet *sheet)
{
    if (block->pooled)
        CP_TRY(add_frame(block, sheet, CP_OBS_BATCH));
    else
        cp_sheet_add_constant(block->scratch, sheet, block->name);
    return add_frame(block, sheet, CP_OBS_BARCODE);
}

cp_words cp_view_modalities(const cp_show_view *view, const cp_block *block)
{
    cp_words modalities = {0};
    for (int64_t f = 0; f < block->frames; f++) {
        const char *modality = cp_frame_modality(view->arena, block->frame[f]);
        if (*modality && cp_words_find(&modalities, modality) < 0 &&
            (!view->modality || !strcmp(modality, view->modality)))
            cp_words_add(view->arena, &modalities, modality);
    }
    return modalities;
}

/* Extends the header with the block's columns under `prefix` that it lacks. */
static void add_columns(cp_arena *arena, cp_words *header, const cp_block *block,
                        const char *prefix)
{
    const cp_words own = cp_block_list(block, prefix);
    for (int64_t i = 0; i < own.count; i++)
        if (cp_words_find(header, own.item[i]) < 0)
            cp_words_add(arena, header, own.item[i]);
}

static cp_status add_frames(cp_block *block, cp_show_sheet *sheet, const char *prefix,
                            const cp_words *header)
{
    for (int64_t i = sheet->count; i < header->count; i++)
        CP_TRY(add_frame(block, sheet, CP_NAME(block, "%s%s", prefix, header->item[i])));
    return CP_OK;
}

cp_status cp_show_cells(const cp_show_view *view)
{
    cp_words header = cp_header(view->arena, "batch,barcode");
    for (int64_t b = 0; b < view->blocks; b++)
        add_columns(view->arena, &header, view->block[b], "obs/");
    cp_print_line(view->out, &header);
    for (int64_t b = 0; b < view->blocks; b++) {
        cp_block *block = view->block[b];
        cp_show_sheet sheet = {0};
        CP_TRY(cp_sheet_add_cell_keys(block, &sheet));
        CP_TRY(add_frames(block, &sheet, "obs/", &header));
        cp_print_sheet(view->out, &sheet, block->cells);
        cp_block_forget(block);
    }
    return CP_OK;
}

static cp_status add_feature_keys(cp_block *block, const char *modality, cp_show_sheet *sheet)
{
    cp_sheet_add_constant(block->scratch, sheet, block->name);
    CP_TRY(add_frame(block, sheet, CP_NAME(block, CP_VAR_ID("%s"), modality)));
    return add_frame(block, sheet, CP_NAME(block, CP_VAR_NAME("%s"), modality));
}

cp_status cp_show_features(const cp_show_view *view)
{
    cp_words header = cp_header(view->arena, "batch,id,name,modality");
    for (int64_t b = 0; b < view->blocks; b++) {
        const cp_words modalities = cp_view_modalities(view, view->block[b]);
        for (int64_t m = 0; m < modalities.count; m++)
            add_columns(view->arena, &header, view->block[b],
                        CP_NAME(view->block[b], "var/%s/", modalities.item[m]));
    }
    cp_print_line(view->out, &header);
    for (int64_t b = 0; b < view->blocks; b++) {
        cp_block *block = view->block[b];
        const cp_words modalities = cp_view_modalities(view, block);
        for (int64_t m = 0; m < modalities.count; m++) {
            cp_show_sheet sheet = {0};
            CP_TRY(add_feature_keys(block, modalities.item[m], &sheet));
            cp_sheet_add_constant(block->scratch, &sheet, modalities.item[m]);
            CP_TRY(
                add_frames(block, &sheet, CP_NAME(block, "var/%s/", modalities.item[m]), &header));
            cp_print_sheet(view->out, &sheet, sheet.array[1].rows);
        }
        cp_block_forget(block);
    }
    return CP_OK;
}

static cp_status no_such_table(const cp_show_view *view)
{
    cp_frame *frame;
    const cp_block *block = view->block[0];
    cp_block_need(block, CP_NAME(block, "uns/%s/*", view->name), &frame);
    if (!cp_starts_with(cp_error(), "no frame"))
        return CP_FAILED;
    return cp_fail("there is no \"%s\" to show; a bare show lists what the stream holds",
                   view->name);
}

cp_status cp_show_table(const cp_show_view *view)
{
    const char *prefix = cp_format(view->arena, "uns/%s/", view->name);
    cp_block *const *holder = view->block;
    int64_t holders = view->blocks;
    if (cp_block_list(view->common, prefix).count) {
        holder = &view->common;
        holders = 1;
    }
    cp_words header = {0};
    for (int64_t b = 0; b < holders; b++)
        add_columns(view->arena, &header, holder[b], prefix);
    if (!header.count)
        return no_such_table(view);
    cp_words full = header;
    const bool name_blocks = holders > 1 && cp_words_find(&header, "batch") < 0;
    if (name_blocks) {
        full = (cp_words){CP_COPY(view->arena, const char *, header.item, header.count),
                          header.count, header.count};
        cp_words_add(view->arena, &full, "batch");
    }
    cp_print_line(view->out, &full);
    uint32_t last_origin = 0;
    for (int64_t b = 0; b < holders; b++) {
        const cp_words own = cp_block_list(holder[b], prefix);
        if (!own.count)
            continue;
        /* After a split, each part holds a copy of a table that names the batches itself. */
        const cp_frame *key = cp_block_find(holder[b], CP_NAME(holder[b], "%sbatch", prefix));
        if (key && key->origin && key->origin == last_origin)
            continue;
        last_origin = key ? key->origin : 0;
        cp_show_sheet sheet = {0};
        CP_TRY(add_frames(holder[b], &sheet, prefix, &header));
        if (name_blocks)
            cp_sheet_add_constant(holder[b]->scratch, &sheet, holder[b]->name);
        const char *column = CP_NAME(holder[b], "%s%s", prefix, own.item[0]);
        cp_print_sheet(view->out, &sheet, cp_block_find(holder[b], column)->rows);
    }
    return CP_OK;
}

typedef cp_status (*frame_finder)(const cp_show_view *view, const cp_block *block,
                                  const char **name);

/* A piece at a time, since an embedding is the largest thing that a cell has besides its counts.
 * Zeros pad it to `width`: that is where its cells lie along the components that it lacks. */
static cp_status print_beside(const cp_show_view *view, const cp_show_sheet *keys,
                              const cp_frame *frame, int64_t width)
{
    for (int64_t p = 0; p < frame->pieces; p++) {
        cp_arena *scratch = cp_arena_new(view->arena);
        cp_show_sheet sheet = cp_sheet_from(scratch, keys, frame->piece[p].first);
        cp_frame *part =
            cp_frame_new(scratch, frame->name, frame->kind, frame->piece[p].count, frame->cols);
        cp_frame_append(scratch, part, &frame->piece[p]);
        cp_array values;
        CP_TRY(cp_array_decode(scratch, part, &values));
        cp_sheet_add(scratch, &sheet, values);
        cp_sheet_add(scratch, &sheet, cp_array_new(scratch, CP_U8, 1, width - frame->cols));
        cp_print_sheet(view->out, &sheet, values.rows);
        cp_arena_free(scratch);
    }
    return CP_OK;
}

/* A frame with numbered columns, as many as in the block where it is widest. */
static cp_status show_numbered(const cp_show_view *view, const char *keys, frame_finder find)
{
    const char **name = CP_NEW(view->arena, const char *, view->blocks);
    int64_t width = 0;
    for (int64_t b = 0; b < view->blocks; b++) {
        CP_TRY(find(view, view->block[b], &name[b]));
        if (strcmp(name[b], name[0]) != 0)
            return cp_fail("%s has %s where %s has %s: name the one to show",
                           cp_block_title(view->block[0]), name[0], cp_block_title(view->block[b]),
                           name[b]);
        width = CP_MAX(width, cp_block_find(view->block[b], name[b])->cols);
    }
    const char *stem = strrchr(name[0], '/') + 1;
    stem += cp_starts_with(stem, "X_") ? 2 : 0;
    cp_words header = cp_header(view->arena, keys);
    for (int c = 1; c <= width; c++)
        cp_words_add(view->arena, &header, cp_format(view->arena, "%s_%d", stem, c));
    cp_print_line(view->out, &header);

    for (int64_t b = 0; b < view->blocks; b++) {
        cp_block *block = view->block[b];
        const cp_frame *frame = cp_block_find(block, name[b]);
        cp_show_sheet sheet = {0};
        CP_TRY(cp_frame_axis(frame) == CP_CELL_AXIS
                   ? cp_sheet_add_cell_keys(block, &sheet)
                   : add_feature_keys(block, cp_frame_modality(block->scratch, frame), &sheet));
        CP_TRY(print_beside(view, &sheet, frame, width));
        cp_block_forget(block);
    }
    return CP_OK;
}

static cp_status find_embedding(const cp_show_view *view, const cp_block *block, const char **name)
{
    return cp_find_embedding(block, view->name, name);
}

cp_status cp_show_embedding(const cp_show_view *view)
{
    return show_numbered(view, "batch,barcode", find_embedding);
}

static cp_status find_loadings(const cp_show_view *view, const cp_block *block, const char **name)
{
    const char *modality = view->modality ? view->modality : "*";
    const char *pattern = CP_NAME(block, "varm/%s/%s", modality, view->name ? view->name : "*");
    cp_frame *frame = cp_block_newest(block, pattern, NULL);
    if (!frame)
        CP_TRY(cp_block_need(block, view->name ? pattern : CP_VARM_PCS("*"), &frame));
    *name = frame->name;
    return CP_OK;
}

cp_status cp_show_loadings(const cp_show_view *view)
{
    return show_numbered(view, "batch,id,name", find_loadings);
}
