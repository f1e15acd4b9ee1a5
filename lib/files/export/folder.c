#include "export/folder.h"

#include "base/log.h"
#include "base/number.h"
#include "base/output.h"
#include "base/tsv.h"
#include "export/folder_check.h"
#include "export/market.h"
#include "export/tables.h"
#include "formats/dataset.h"
#include "show/sheet.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>

typedef struct {
    const cp_export_view *view;
    const char *folder;
    bool force;
    cp_words files, holds, names, types; /* the columns of contents.tsv */
    FILE *out;                           /* the file being written, or NULL */
    const char *path;
} folder_writer;

static void close_unfinished(void *context)
{
    const folder_writer *w = context;
    if (w->out)
        fclose(w->out);
}

static cp_status begin_file(folder_writer *w, const char *file)
{
    const char *actual;
    CP_TRY(cp_check_folder_file(w->view->arena, w->folder, file, w->force));
    CP_TRY(cp_output_in_folder(w->folder, file, &actual));
    w->path = cp_format(w->view->arena, "%s/%s", w->folder, file);
    w->out = fopen(actual, "w");
    return w->out ? CP_OK : cp_fail("%s: %s", w->path, strerror(errno));
}

static cp_status end_file(folder_writer *w)
{
    const bool failed = ferror(w->out) | fclose(w->out);
    w->out = NULL;
    return failed ? cp_fail("%s: %s", w->path, strerror(errno)) : CP_OK;
}

/* A gzipped file with a line for each name. Its readers know no quoting. */
static cp_status write_names(folder_writer *w, const char *file, const char **const *column,
                             int columns, int64_t rows)
{
    int64_t size = 0;
    for (int64_t i = 0; i < rows * columns; i++) {
        const char *name = column[i % columns][i / columns];
        if (strpbrk(name, "\t\r\n"))
            return cp_fail("a 10x folder cannot hold the name \"%s\", which has a tab or a line "
                           "break: save as h5ad",
                           name);
        size += (int64_t)strlen(name) + 1;
    }
    char *text = CP_RAW(w->view->arena, char, size), *to = text;
    for (int64_t i = 0; i < rows * columns; i++) {
        to = stpcpy(to, column[i % columns][i / columns]);
        *to++ = (i + 1) % columns ? '\t' : '\n';
    }
    CP_TRY(begin_file(w, file));
    CP_TRY(cp_write_gzip(w->view->arena, text, size, w->path, w->out));
    return end_file(w);
}

static cp_status write_counts(folder_writer *w)
{
    const cp_export_view *view = w->view;
    const char **const features[] = {view->id, view->name, view->type};
    cp_export_matrix matrix;
    CP_TRY(write_names(w, "barcodes.tsv.gz", &view->cell, 1, view->block->cells));
    CP_TRY(write_names(w, "features.tsv.gz", features, CP_LENGTH(features), view->features));
    CP_TRY(cp_view_matrix(view, false, &matrix));
    CP_TRY(begin_file(w, "matrix.mtx.gz"));
    CP_TRY(cp_write_market(view->arena, &matrix, w->path, w->out));
    return end_file(w);
}

/* Lists a table in the contents, and opens a file with a safe name for it. */
static cp_status begin_table(folder_writer *w, const char *stem, const char *holds,
                             const char *name)
{
    static const char *const reserved[] = {"barcodes", "features", "genes", "contents"};
    cp_arena *arena = w->view->arena;
    char *safe = cp_format(arena, "%.200s", stem);
    for (char *c = safe; *c; c++)
        if (!isalnum((unsigned char)*c) && *c != '-')
            *c = '_';
    for (int i = 0; i < CP_LENGTH(reserved); i++)
        if (strcmp(safe, reserved[i]) == 0)
            safe = cp_format(arena, "%s_table", safe);
    const char *file = cp_format(arena, "%s.tsv", safe);
    for (int copy = 2; cp_words_find(&w->files, file) >= 0; copy++)
        file = cp_format(arena, "%s_%d.tsv", safe, copy);
    cp_words_add(arena, &w->files, file);
    cp_words_add(arena, &w->holds, holds);
    cp_words_add(arena, &w->names, name);
    return begin_file(w, file);
}

static void print_value(FILE *out, const cp_series *column, int64_t row)
{
    char digits[CP_NUMBER_SIZE] = "";
    const char *text = digits;
    if (column->text)
        text = column->text[row];
    else if (column->form == CP_AS_FLAGS)
        text = column->number[row] != 0 ? "TRUE" : "FALSE";
    else if (column->form == CP_AS_FLOATS)
        cp_print_float(digits, (float)column->number[row]);
    else
        cp_print_double(digits, column->number[row]);
    cp_tsv_field(out, text);
}

static cp_status print_sheet(folder_writer *w, const cp_export_sheet *sheet)
{
    for (int64_t row = -1; row < sheet->rows; row++) {
        for (int64_t col = 0; col < sheet->columns; col++) {
            if (row < 0)
                cp_tsv_field(w->out, sheet->column[col].name);
            else
                print_value(w->out, &sheet->column[col], row);
            fputc(col + 1 < sheet->columns ? '\t' : '\n', w->out);
        }
    }
    return end_file(w);
}

/* Writes `sheet` after the columns of `keys`. */
static cp_status write_sheet(folder_writer *w, const char *stem, const char *holds,
                             const cp_export_sheet *keys, const cp_export_sheet *sheet)
{
    cp_arena *arena = w->view->arena;
    cp_export_sheet whole = {.rows = sheet->rows};
    for (int64_t i = 0; i < keys->columns + sheet->columns; i++) {
        cp_series column = i < keys->columns ? keys->column[i] : sheet->column[i - keys->columns];
        while (cp_sheet_find(&whole, column.name))
            column.name = cp_format(arena, "%s_input", column.name);
        cp_add_series(arena, &whole, column);
    }
    char *types = CP_NEW(arena, char, whole.columns + 1);
    for (int64_t i = 0; i < whole.columns; i++)
        types[i] = (char)(whole.column[i].text                  ? 'c'
                          : whole.column[i].form == CP_AS_FLAGS ? 'l'
                                                                : 'n');
    cp_words_add(arena, &w->types, types);
    CP_TRY(begin_table(w, stem, holds, sheet->name));
    return print_sheet(w, &whole);
}

static cp_status write_dense(folder_writer *w, const char *holds, const char *name,
                             const cp_series *key, const cp_dense *matrix)
{
    if (cp_starts_with(name, "X_") && name[2])
        name += 2;
    CP_TRY(begin_table(w, cp_format(w->view->arena, "%s_%s", holds, name), holds, name));
    char *types = memset(CP_NEW(w->view->arena, char, matrix->cols + 2), 'n', matrix->cols + 1);
    types[0] = 'c';
    cp_words_add(w->view->arena, &w->types, types);
    fputs(key->name, w->out);
    for (int64_t col = 0; col < matrix->cols; col++) {
        fputc('\t', w->out);
        cp_tsv_field(w->out, cp_format(w->view->arena, "%s_%" PRId64, name, col + 1));
    }
    fputc('\n', w->out);
    cp_array columns[] = {{CP_UTF8, matrix->rows, 1, key->text},
                          {CP_F32, matrix->rows, matrix->cols, matrix->value}};
    cp_print_sheet(w->out, &(cp_show_sheet){.array = columns, .count = CP_LENGTH(columns)},
                   matrix->rows);
    cp_release(matrix->value);
    return end_file(w);
}

/* The groups of each cell column whose order somebody chose, in that order. */
static cp_status write_categories(folder_writer *w, const cp_export_sheet *cells)
{
    cp_arena *arena = w->view->arena;
    cp_words columns = {0}, groups = {0}, ordered = {0};
    for (const cp_series *next = cells->column; next < cells->column + cells->columns; next++) {
        if (!next->text || !cp_is_chosen_order(&next->categories))
            continue;
        const cp_labels labels =
            cp_labels_in_order(arena, next->text, cells->rows, &next->categories.names);
        for (int32_t l = 0; l < labels.levels; l++) {
            cp_words_add(arena, &columns, next->name);
            cp_words_add(arena, &groups, labels.name[l]);
            cp_words_add(arena, &ordered, next->categories.ordered ? "TRUE" : "FALSE");
        }
    }
    cp_series column[] = {{"column", CP_AS_TEXT, .text = columns.item},
                          {"category", CP_AS_TEXT, .text = groups.item},
                          {"ordered", CP_AS_TEXT, .text = ordered.item}};
    const cp_export_sheet sheet = {"categories", groups.count, column, CP_LENGTH(column), 0};
    return groups.count ? write_sheet(w, sheet.name, sheet.name, &(cp_export_sheet){0}, &sheet)
                        : CP_OK;
}

static cp_status write_cells(folder_writer *w)
{
    cp_block *block = w->view->block;
    cp_series key = {"cell", CP_AS_TEXT, .text = w->view->cell};
    cp_export_sheet sheet;
    CP_TRY(cp_cell_sheet(w->view, &sheet));
    CP_TRY(
        write_sheet(w, "cells", "cells", &(cp_export_sheet){.column = &key, .columns = 1}, &sheet));
    CP_TRY(write_categories(w, &sheet));
    const cp_words names = cp_block_list(block, "obsm/");
    for (int64_t i = 0; i < names.count; i++) {
        cp_dense matrix;
        CP_TRY(cp_get_dense(block, CP_NAME(block, "obsm/%s", names.item[i]), &matrix));
        CP_TRY(write_dense(w, "embedding", names.item[i], &key, &matrix));
    }
    return CP_OK;
}

static cp_status write_features(folder_writer *w)
{
    const cp_export_view *view = w->view;
    cp_series key[] = {{"id", CP_AS_TEXT, .text = view->id},
                       {"name", CP_AS_TEXT, .text = view->name},
                       {"type", CP_AS_TEXT, .text = view->type}};
    cp_export_sheet sheet;
    CP_TRY(cp_feature_sheet(view, &sheet));
    const cp_export_sheet keys = {.column = key, .columns = CP_LENGTH(key)};
    CP_TRY(write_sheet(w, "feature_columns", "features", &keys, &sheet));
    const cp_words names = cp_view_names(view, "varm/");
    for (int64_t i = 0; i < names.count; i++) {
        cp_dense matrix;
        CP_TRY(cp_view_get_loadings(view, names.item[i], &matrix));
        CP_TRY(write_dense(w, "loadings", names.item[i], key, &matrix));
    }
    return CP_OK;
}

static cp_status write_results(folder_writer *w)
{
    cp_export_sheet *sheet;
    int64_t count;
    CP_TRY(cp_result_sheets(w->view, &sheet, &count));
    for (int64_t i = 0; i < count; i++)
        CP_TRY(write_sheet(w, sheet[i].name, "table", &(cp_export_sheet){0}, &sheet[i]));

    cp_series column[] = {{"file", CP_AS_TEXT, .text = w->files.item},
                          {"holds", CP_AS_TEXT, .text = w->holds.item},
                          {"name", CP_AS_TEXT, .text = w->names.item},
                          {"types", CP_AS_TEXT, .text = w->types.item}};
    CP_TRY(begin_file(w, "contents.tsv"));
    return print_sheet(
        w, &(cp_export_sheet){"contents", w->files.count, column, CP_LENGTH(column), 0});
}

/* What came from an h5ad file and has no place here. */
static void name_the_rest(const cp_export_view *view)
{
    static const char *const kinds[][2] = {
        {"layers/*", "layers"}, {"obsp/*", "graphs"}, {CP_UNS_INPUT "*", "uns"}};
    cp_words names = {0};
    for (int k = 0; k < CP_LENGTH(kinds); k++) {
        const cp_frame *frame = cp_block_newest(view->block, kinds[k][0], NULL);
        if (frame && frame->user_supplied)
            cp_words_add(view->arena, &names, kinds[k][1]);
    }
    if (names.count > 0)
        cp_note("left out what only an h5ad file can hold: %s",
                cp_words_summary(view->arena, &names, 3));
}

cp_status cp_write_folder(const cp_export_view *view, const char *folder, bool force)
{
    if (view->modalities.count == 0)
        return cp_fail("the input has no matrix, which a 10x folder needs: save as h5ad");
    folder_writer *w = CP_NEW(view->arena, folder_writer, 1);
    *w = (folder_writer){.view = view, .folder = folder, .force = force};
    cp_arena_defer(view->arena, close_unfinished, w);
    CP_TRY(write_counts(w));
    CP_TRY(write_cells(w));
    CP_TRY(write_features(w));
    name_the_rest(view);
    return write_results(w);
}
