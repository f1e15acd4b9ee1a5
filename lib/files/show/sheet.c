#include "show/sheet.h"

#include "base/number.h"
#include "base/tsv.h"

#include <stdio_ext.h>

enum { FIELDS_IN_TILE = 1 << 14 };

void cp_sheet_add(cp_arena *arena, cp_show_sheet *sheet, cp_array array)
{
    sheet->array =
        cp_reserve(arena, sheet->array, &sheet->capacity, sheet->count + 1, sizeof array);
    sheet->array[sheet->count++] = array;
}

void cp_sheet_add_constant(cp_arena *arena, cp_show_sheet *sheet, const char *text)
{
    cp_sheet_add(arena, sheet, (cp_array){CP_UTF8, 1, 1, CP_COPY(arena, const char *, &text, 1)});
}

void cp_print_line(FILE *out, const cp_words *names)
{
    for (int64_t i = 0; i < names->count; i++) {
        cp_tsv_field(out, names->item[i]);
        fputc(i + 1 < names->count ? '\t' : '\n', out);
    }
}

cp_show_sheet cp_sheet_from(cp_arena *arena, const cp_show_sheet *sheet, int64_t first)
{
    cp_show_sheet rest = {0};
    for (int64_t a = 0; a < sheet->count; a++) {
        cp_array array = sheet->array[a];
        if (array.rows > 1) {
            array.data = (char *)array.data + first * array.cols * cp_type_size(array.type);
            array.rows -= first;
        }
        cp_sheet_add(arena, &rest, array);
    }
    return rest;
}

/* Most of a large table is floats, so they are gathered before they go to the FILE. */
static void print_floats(FILE *out, const float *value, int64_t count)
{
    char text[32 * CP_NUMBER_SIZE];
    size_t length = 0;
    for (int64_t i = 0; i < count; i++) {
        length += (size_t)cp_print_float(text + length, value[i]);
        text[length++] = '\t';
        if (i + 1 == count || length > sizeof text - CP_NUMBER_SIZE) {
            fwrite_unlocked(text, 1, length - (i + 1 == count), out);
            length = 0;
        }
    }
}

static void print_fields(FILE *out, const cp_array *array, int64_t first)
{
    for (int64_t c = 0; c < array->cols; c++) {
        char room[CP_NUMBER_SIZE];
        const char *text = cp_array_text(array, first + c, room);
        if (c)
            putc_unlocked('\t', out);
        if (*text && array->type == CP_UTF8)
            cp_tsv_field(out, text);
        else
            fputs_unlocked(*text ? text : "NA", out);
    }
}

static void print_row(FILE *out, const cp_show_sheet *sheet, int64_t row)
{
    for (int64_t a = 0; a < sheet->count; a++) {
        const cp_array *array = &sheet->array[a];
        const int64_t first = array->rows == 1 ? 0 : row * array->cols;
        if (a && array->cols)
            putc_unlocked('\t', out);
        if (array->type == CP_F32)
            print_floats(out, (const float *)array->data + first, array->cols);
        else
            print_fields(out, array, first);
    }
    putc_unlocked('\n', out);
}

void cp_print_sheet(FILE *out, const cp_show_sheet *sheet, int64_t rows)
{
    int64_t width = 1;
    for (int64_t a = 0; a < sheet->count; a++)
        width += sheet->array[a].cols;
    const int64_t step = FIELDS_IN_TILE / width + 1;
#pragma omp parallel for schedule(dynamic) ordered if (rows > step)
    for (int64_t first = 0; first < rows; first += step) {
        cp_arena *scratch = cp_arena_new(NULL);
        cp_draft draft;
        FILE *tile = cp_draft_open(&draft);
        __fsetlocking(tile, FSETLOCKING_BYCALLER);
        for (int64_t row = first; row < CP_MIN(rows, first + step); row++)
            print_row(tile, sheet, row);
        const char *text = cp_draft_close(scratch, &draft);
#pragma omp ordered
        fputs(text, out);
        cp_arena_free(scratch);
    }
}
