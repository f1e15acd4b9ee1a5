#include "stream/subset.h"

#include "stream/sparse.h"
#include "stream/values.h"

#include <string.h>

static int32_t *flagged(cp_arena *arena, const bool *keep, int64_t count, int64_t *kept)
{
    int32_t *row = CP_RAW(arena, int32_t, count);
    *kept = 0;
    for (int32_t i = 0; i < count; i++)
        if (keep[i])
            row[(*kept)++] = i;
    return row;
}

/* A column of a few groups records them before cells go, so that each keeps its colour. */
static void record_groups(cp_block *block, cp_frame *frame, const cp_array *column)
{
    enum { MOST_GROUPS = 250 };
    if (column->type != CP_UTF8 || frame->categories.names.count > 0 ||
        !cp_starts_with(frame->name, "obs/"))
        return;
    cp_arena *scratch = cp_arena_new(block->scratch);
    cp_index *seen = cp_index_new(scratch);
    const cp_words *names = cp_index_names(seen);
    for (int64_t i = 0; i < column->rows && names->count <= MOST_GROUPS; i++)
        cp_index_add(seen, ((const char **)column->data)[i]);
    if (names->count <= MOST_GROUPS && names->count < column->rows &&
        strcmp(frame->name, CP_OBS_BARCODE) != 0) {
        const cp_labels groups = cp_labels_from_text(
            scratch, names->item, names->count,
            strcmp(frame->name, CP_OBS_BATCH) ? CP_NATURAL_ORDER : CP_FIRST_SEEN);
        cp_frame_set_categories(block->arena, frame,
                                &(cp_categories){{groups.name, groups.levels, 0}, false});
    }
    cp_arena_free(scratch);
}

static cp_status keep_array_rows(cp_block *block, cp_frame *frame, const int32_t *row,
                                 int64_t count)
{
    cp_arena *scratch = cp_arena_new(block->scratch);
    cp_array whole;
    CP_TRY(cp_array_decode(scratch, frame, &whole));
    record_groups(block, frame, &whole);
    const cp_array part = cp_array_take(scratch, &whole, row, count);
    cp_block_replace(block, cp_array_encode(block->arena, frame->name, &part));
    cp_arena_free(scratch);
    return CP_OK;
}

static cp_status replace_matrix(cp_block *block, const cp_frame *frame, const cp_rows *rows)
{
    cp_frame *smaller;
    CP_TRY(cp_encode_rows(block, frame->name, rows, &smaller));
    cp_block_replace(block, smaller);
    return CP_OK;
}

static cp_status keep_matrix_rows(cp_block *block, const cp_frame *frame, const bool *keep,
                                  bool square)
{
    const cp_rows *rows =
        cp_rows_keep_rows(block->scratch, cp_sparse_decode(block->scratch, frame), keep);
    return replace_matrix(block, frame,
                          square ? cp_rows_keep_columns(block->scratch, rows, keep) : rows);
}

bool cp_is_batch_table(const char *frame)
{
    static const char *const tables[] = {
        CP_UNS_QC "/",       CP_UNS_QC_CELLS "/", CP_UNS_DROPLETS "/", CP_UNS_BARCODE_RANKS "/",
        CP_UNS_DOUBLETS "/", CP_UNS_HASHTAGS "/", CP_UNS_REMOVED "/"};
    for (int i = 0; i < CP_LENGTH(tables); i++)
        if (cp_starts_with(frame, tables[i]))
            return true;
    return false;
}

bool cp_summarises_cells(const cp_frame *frame)
{
    if (cp_frame_axis(frame) != CP_NO_AXIS)
        return cp_starts_with(frame->name, "obsp/");
    return !frame->user_supplied && !cp_frame_has_role(frame, CP_ROLE_MODEL) &&
           strcmp(frame->name, CP_UNS_HISTORY) != 0 && !cp_is_batch_table(frame->name);
}

void cp_add_short_name(cp_arena *arena, cp_words *names, const char *frame)
{
    const char *last = strrchr(frame, '/'), *name = last ? last + 1 : frame;
    if (cp_starts_with(frame, CP_UNS_INPUT)) {
        name = "uns";
    } else if (cp_starts_with(frame, "uns/")) {
        name = frame + strlen("uns/");
        name = cp_format(arena, "%.*s", (int)strcspn(name, "/"), name);
    }
    if (cp_words_find(names, name) < 0)
        cp_words_add(arena, names, name);
}

cp_status cp_keep_cells(cp_block *block, const bool *keep)
{
    int64_t count;
    const int32_t *row = flagged(block->scratch, keep, block->cells, &count);
    if (count == block->cells)
        return CP_OK;
    for (int64_t f = block->frames - 1; count && f >= 0; f--) {
        cp_frame *frame = block->frame[f];
        const bool graph = cp_starts_with(frame->name, "obsp/");
        if (cp_summarises_cells(frame) && !(graph && frame->user_supplied))
            cp_block_remove(block, frame);
        else if (cp_frame_axis(frame) == CP_CELL_AXIS && frame->kind != CP_SPARSE)
            CP_TRY(keep_array_rows(block, frame, row, count));
        else if (cp_frame_axis(frame) == CP_CELL_AXIS)
            CP_TRY(keep_matrix_rows(block, frame, keep, graph));
    }
    block->cells = count;
    return CP_OK;
}

cp_status cp_keep_features(cp_block *block, const char *modality, const bool *keep)
{
    cp_frame *ids;
    int64_t count;
    CP_TRY(cp_block_need(block, CP_NAME(block, CP_VAR_ID("%s"), modality), &ids));
    const int32_t *row = flagged(block->scratch, keep, ids->rows, &count);
    if (count == ids->rows)
        return CP_OK;
    ids->role = ""; /* a feature that is not listed may now have had counts */
    const char *sizes = CP_NAME(block, CP_OBS_SIZE("%s"), modality);
    for (int64_t f = block->frames - 1; f >= 0; f--) {
        cp_frame *frame = block->frame[f];
        const bool own = !strcmp(cp_frame_modality(block->scratch, frame), modality);
        if (!count && (own || !strcmp(frame->name, sizes)))
            cp_block_remove(block, frame);
        else if (own && frame->kind != CP_SPARSE)
            CP_TRY(keep_array_rows(block, frame, row, count));
        else if (own)
            CP_TRY(replace_matrix(block, frame,
                                  cp_rows_keep_columns(block->scratch,
                                                       cp_sparse_decode(block->scratch, frame),
                                                       keep)));
    }
    return CP_OK;
}

typedef struct {
    const cp_labels *groups;
    cp_members members;
    cp_block **part;
    cp_matrix_writer **writer;
} split;

static cp_status split_rows(const cp_chunk *chunk, void *context)
{
    const split *into = context;
    const int32_t *group = into->groups->code + chunk->first;
    for (int64_t r = 0; r < chunk->x.rows;) {
        cp_sparse run = chunk->x;
        const int32_t g = group[r];
        run.start += r;
        for (run.rows = 0; r < chunk->x.rows && group[r] == g; r++)
            run.rows++;
        cp_matrix_append(into->writer[g], &run);
    }
    return CP_OK;
}

static cp_status split_frame(cp_arena *scratch, cp_block *block, cp_frame *frame, split *into)
{
    const int32_t groups = into->groups->levels;
    const bool by_cell = cp_frame_axis(frame) == CP_CELL_AXIS, sparse = frame->kind == CP_SPARSE;
    cp_array whole = {0};
    for (int32_t g = 0; by_cell && sparse && g < groups; g++)
        into->writer[g] = cp_matrix_begin(into->part[g], frame->name, frame->cols);
    if (by_cell)
        CP_TRY(sparse ? cp_rows_scan(cp_sparse_decode(scratch, frame), split_rows, into)
                      : cp_array_decode(scratch, frame, &whole));
    record_groups(block, frame, &whole);

    for (int32_t g = 0; g < groups; g++) {
        cp_block *part = into->part[g];
        if (!by_cell) {
            cp_block_add(part, cp_frame_share(part->arena, frame));
        } else if (sparse) {
            cp_matrix_end(into->writer[g]);
        } else {
            const int32_t *row = into->members.item + into->members.start[g];
            const cp_array rows = cp_array_take(scratch, &whole, row, part->cells);
            cp_put_array(part, frame->name, &rows);
        }
        cp_frame *made = part->frame[part->frames - 1];
        cp_frame_inherit(part->arena, made, frame);
        made->from.count = 0;
    }
    return CP_OK;
}

cp_status cp_split_block(cp_arena *arena, cp_block *block, const cp_labels *groups,
                         cp_block ***parts)
{
    split into = {groups, cp_group_members(arena, groups->code, groups->count, groups->levels),
                  CP_NEW(arena, cp_block *, groups->levels),
                  CP_NEW(arena, cp_matrix_writer *, groups->levels)};
    for (int32_t g = 0; g < groups->levels; g++)
        into.part[g] = cp_block_new(arena, groups->name[g], groups->size[g]);
    for (int64_t f = 0; f < block->frames; f++) {
        cp_frame *frame = block->frame[f];
        if (cp_summarises_cells(frame) || !strcmp(frame->name, CP_OBS_BATCH))
            continue;
        /* The parts must share one origin, so it cannot wait until they are signed. */
        frame->origin = frame->origin ? frame->origin : cp_frame_digest(frame) | 1;
        cp_arena *scratch = cp_arena_new(arena);
        CP_TRY(split_frame(scratch, block, frame, &into));
        cp_arena_free(scratch);
    }
    *parts = into.part;
    return CP_OK;
}
