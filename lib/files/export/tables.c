#include "export/tables.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

void cp_add_series(cp_arena *arena, cp_export_sheet *sheet, cp_series column)
{
    sheet->column =
        cp_reserve(arena, sheet->column, &sheet->capacity, sheet->columns + 1, sizeof column);
    sheet->column[sheet->columns++] = column;
}

const cp_series *cp_sheet_find(const cp_export_sheet *sheet, const char *name)
{
    for (int64_t i = 0; i < sheet->columns; i++)
        if (strcmp(sheet->column[i].name, name) == 0)
            return &sheet->column[i];
    return NULL;
}

static bool all_whole(const double *number, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        if (number[i] != trunc(number[i]) || fabs(number[i]) > 0x1p53)
            return false;
    return true;
}

cp_status cp_read_series(cp_block *block, const cp_frame *frame, const char *name, cp_series *out)
{
    *out = (cp_series){.name = name};
    if (frame->type == CP_UTF8) {
        out->categories = frame->categories;
        const bool groups = cp_frame_has_role(frame, CP_ROLE_CLUSTERS);
        out->form = groups || frame->categories.names.count ? CP_AS_GROUPS : CP_AS_TEXT;
        return cp_get_text(block, frame->name, &out->text);
    }
    CP_TRY(cp_get_doubles(block, frame->name, &out->number));
    if (frame->type == CP_BOOL)
        out->form = CP_AS_FLAGS;
    else if (frame->type == CP_F32)
        out->form = CP_AS_FLOATS;
    /* A user's integers travel as doubles. */
    else if (frame->type != CP_F64 || (frame->user_supplied && all_whole(out->number, frame->rows)))
        out->form = CP_AS_INTEGERS;
    else
        out->form = CP_AS_DOUBLES;
    return CP_OK;
}

/* A frame of several columns gives NAME_1, NAME_2 and so on. */
static cp_status add_frame(cp_block *block, const cp_frame *frame, const char *name,
                           cp_export_sheet *out)
{
    cp_series all;
    CP_TRY(cp_read_series(block, frame, name, &all));
    if (frame->cols == 1 || all.text) {
        cp_add_series(block->scratch, out, all);
        return CP_OK;
    }
    for (int64_t col = 0; col < frame->cols; col++) {
        cp_series one = {CP_NAME(block, "%s_%" PRId64, name, col + 1), all.form,
                         .number = CP_RAW(block->scratch, double, frame->rows)};
        for (int64_t row = 0; row < frame->rows; row++)
            one.number[row] = all.number[row * frame->cols + col];
        cp_add_series(block->scratch, out, one);
    }
    return CP_OK;
}

cp_status cp_cell_sheet(const cp_export_view *view, cp_export_sheet *out)
{
    cp_block *block = view->block;
    *out = (cp_export_sheet){.name = "cells", .rows = block->cells};
    cp_labels batches;
    CP_TRY(cp_get_batches(block, &batches));
    cp_series batch = {"batch", CP_AS_GROUPS, CP_RAW(block->scratch, const char *, out->rows),
                       .categories.names = {batches.name, batches.levels, 0}};
    if (cp_get_categories(block, "batch").ordered)
        batch.categories = cp_get_categories(block, "batch");
    for (int64_t i = 0; i < out->rows; i++)
        batch.text[i] = batches.name[batches.code[i]];
    cp_add_series(block->scratch, out, batch);
    CP_TRY(add_frame(block, cp_block_find(block, CP_OBS_BARCODE), "barcode", out));

    const cp_words names = cp_block_list(block, "obs/");
    for (int64_t i = 0; i < names.count; i++)
        if (!cp_sheet_find(out, names.item[i]))
            CP_TRY(add_frame(block, cp_block_find(block, CP_NAME(block, "obs/%s", names.item[i])),
                             names.item[i], out));
    return CP_OK;
}

/* Sets the form that holds the column of every modality that has it. */
static cp_status find_form(const cp_export_view *view, cp_series *column)
{
    for (int64_t m = 0; m < view->modalities.count; m++) {
        const cp_frame *frame = cp_block_find(
            view->block, CP_NAME(view->block, "var/%s/%s", view->modalities.item[m], column->name));
        cp_series part = {0};
        if (frame)
            CP_TRY(cp_read_series(view->block, frame, column->name, &part));
        if (part.form > column->form) {
            column->form = part.form;
            column->categories = part.categories;
        }
    }
    return CP_OK;
}

static cp_status fill_features(const cp_export_view *view, int64_t m, cp_series *column)
{
    cp_block *block = view->block;
    const char *frame = CP_NAME(block, "var/%s/%s", view->modalities.item[m], column->name);
    const char **text = NULL;
    double *number = NULL;
    if (cp_block_find(block, frame))
        CP_TRY(column->text ? cp_get_text(block, frame, &text)
                            : cp_get_doubles(block, frame, &number));
    /* A flag is never missing, as scanpy selects with it. */
    const double absent = column->form != CP_AS_FLAGS ? NAN : strcmp(column->name, "measured") == 0;
    for (int64_t i = 0, at = view->first[m]; at < view->first[m + 1]; i++, at++)
        if (column->text)
            column->text[at] = text ? text[i] : "";
        else
            column->number[at] = number ? number[i] : absent;
    return CP_OK;
}

cp_status cp_feature_sheet(const cp_export_view *view, cp_export_sheet *out)
{
    *out = (cp_export_sheet){.name = "features", .rows = view->features};
    const cp_words frames = cp_block_list(view->block, "var/");
    for (int64_t i = 0; i < frames.count; i++) {
        const char *slash = strchr(frames.item[i], '/');
        cp_series column = {.name = slash ? slash + 1 : "id"};
        if (strcmp(column.name, "id") == 0 || strcmp(column.name, "name") == 0 ||
            strcmp(column.name, "type") == 0 || cp_sheet_find(out, column.name))
            continue;
        CP_TRY(find_form(view, &column));
        if (column.form >= CP_AS_TEXT)
            column.text = CP_RAW(view->arena, const char *, out->rows);
        else
            column.number = CP_RAW(view->arena, double, out->rows);
        for (int64_t m = 0; m < view->modalities.count; m++)
            CP_TRY(fill_features(view, m, &column));
        cp_add_series(view->block->scratch, out, column);
    }
    return CP_OK;
}

typedef struct {
    cp_arena *arena;
    cp_export_sheet *sheet;
    int64_t count, capacity;
} shelf;

static cp_export_sheet *find_sheet(const shelf *all, const char *name)
{
    for (int64_t i = 0; i < all->count; i++)
        if (strcmp(all->sheet[i].name, name) == 0)
            return &all->sheet[i];
    return NULL;
}

static cp_export_sheet *new_sheet(shelf *all, const char *name, int64_t rows)
{
    all->sheet =
        cp_reserve(all->arena, all->sheet, &all->capacity, all->count + 1, sizeof(cp_export_sheet));
    all->sheet[all->count] = (cp_export_sheet){.name = name, .rows = rows};
    return &all->sheet[all->count++];
}

static cp_status add_results(cp_block *block, shelf *all)
{
    const int64_t earlier = all->count;
    const cp_words names = cp_block_list(block, "uns/");
    for (int64_t i = 0; i < names.count; i++) {
        const char *name = names.item[i], *slash = strchr(name, '/');
        const cp_frame *frame = cp_block_find(block, CP_NAME(block, "uns/%s", name));
        const char *table = slash ? CP_NAME(block, "%.*s", (int)(slash - name), name) : name;
        cp_export_sheet *sheet = find_sheet(all, table);
        if (frame->kind == CP_SPARSE || cp_starts_with(frame->name, CP_UNS_INPUT) ||
            (sheet && sheet - all->sheet < earlier))
            continue;
        /* A column of another length cannot join its table, and stands alone. */
        if (!sheet || sheet->rows != frame->rows)
            sheet = new_sheet(all, sheet ? name : table, frame->rows);
        CP_TRY(add_frame(block, frame, slash ? slash + 1 : name, sheet));
    }
    return CP_OK;
}

cp_status cp_result_sheets(const cp_export_view *view, cp_export_sheet **out, int64_t *count)
{
    shelf all = {.arena = view->arena};
    CP_TRY(add_results(view->block, &all));
    if (view->common)
        CP_TRY(add_results(view->common, &all));
    *out = all.sheet;
    *count = all.count;
    return CP_OK;
}
