#include "formats/table.h"

#include "base/log.h"
#include "base/number.h"
#include "text/layout.h"
#include "text/marks.h"
#include "text/records.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

/* The table as read: the header and then the rows, each as long as it was. */
typedef struct {
    const char **field;
    int64_t count, width, line;
} record;

typedef struct {
    record *item;
    int64_t count, capacity;
} records;

/* Copies the fields, which lie one after another, with their pointers in a single allocation. */
static record keep_record(cp_arena *arena, const cp_words *fields, int64_t line)
{
    const char *first = fields->item[0], *last = fields->item[fields->count - 1];
    const int64_t size = last + strlen(last) + 1 - first;
    const char **field = cp_alloc(arena, fields->count * (int64_t)sizeof *field + size, 1);
    const char *text = memcpy(field + fields->count, first, size);
    for (int64_t i = 0; i < fields->count; i++)
        field[i] = text + (fields->item[i] - first);
    return (record){field, fields->count, cp_record_width(fields), line};
}

static cp_status read_records(cp_arena *arena, cp_lines *lines, char separator, records *out)
{
    cp_splitter *splitter = cp_splitter_new(arena, separator);
    for (;;) {
        cp_words fields;
        CP_TRY(cp_next_record(lines, splitter, &fields));
        if (fields.count == 0)
            return out->count ? CP_OK : cp_fail("%s: the file is empty", cp_lines_name(lines));
        out->item = cp_reserve(arena, out->item, &out->capacity, out->count + 1, sizeof(record));
        out->item[out->count++] = keep_record(arena, &fields, cp_lines_number(lines));
    }
}

/* True if every row has a field more than the header, and some row fills it. */
static bool has_row_names(const records *all)
{
    bool filled = false;
    for (int64_t r = 1; r < all->count; r++) {
        if (all->item[r].count != all->item[0].count + 1)
            return false;
        filled |= all->item[r].width > all->item[0].width;
    }
    return filled;
}

static cp_status add_column(cp_arena *arena, const records *all, int64_t at, const char *name,
                            cp_table *table)
{
    const char **field = CP_RAW(arena, const char *, table->rows);
    bool filled = false;
    for (int64_t r = 0; r < table->rows; r++) {
        field[r] = all->item[r + 1].field[at];
        filled |= *field[r] != 0;
    }
    if (!*name && !filled)
        return CP_OK;
    if (!*name && table->cols > 0)
        return cp_fail("%s: line %" PRId64 ": column %" PRId64 " has no name in the header",
                       table->path, all->item[0].line, at + 1);
    table->name[table->cols] = name;
    table->field[table->cols++] = field;
    return CP_OK;
}

cp_status cp_read_table(cp_arena *arena, const char *path, cp_table *out)
{
    return cp_read_table_file(arena, &(cp_file){.path = path}, out);
}

cp_status cp_read_table_file(cp_arena *arena, const cp_file *file, cp_table *out)
{
    cp_bytes *bytes;
    CP_TRY(cp_bytes_open(arena, file, &bytes));
    return cp_read_table_lines(arena, cp_lines_of(arena, bytes), out);
}

cp_status cp_read_table_lines(cp_arena *arena, cp_lines *lines, cp_table *out)
{
    records all = {0};
    *out = (cp_table){.path = cp_lines_name(lines)};
    CP_TRY(cp_find_header(arena, lines, &out->separator));
    CP_TRY(read_records(arena, lines, out->separator, &all));

    const record *header = &all.item[0];
    const int shift = has_row_names(&all);
    const int64_t width = header->width + shift;
    out->rows = all.count - 1;
    out->line = CP_RAW(arena, int64_t, out->rows);
    for (int64_t r = 0; r < out->rows; r++) {
        const record *row = &all.item[r + 1];
        out->line[r] = row->line;
        if (row->count < width || row->width > width)
            return cp_fail_at(lines, row->line,
                              "%" PRId64 " field%s, but the header names %" PRId64, row->count,
                              cp_plural(row->count), header->width);
    }
    out->name = CP_RAW(arena, const char *, width);
    out->field = CP_RAW(arena, const char **, width);
    for (int64_t c = 0; c < width; c++)
        CP_TRY(add_column(arena, &all, c, c < shift ? "" : header->field[c - shift], out));
    const char *repeat = cp_first_repeat(out->name, out->cols);
    if (repeat)
        return cp_fail_at(lines, header->line, "the header has \"%s\" twice", repeat);
    return CP_OK;
}

int64_t cp_table_find(const cp_table *table, const char *name)
{
    int64_t found = -1;
    for (int64_t c = table->cols - 1; c >= 0; c--) {
        if (strcmp(table->name[c], name) == 0)
            return c;
        if (cp_are_same_words(table->name[c], name))
            found = c;
    }
    return found;
}

int64_t cp_table_find_any(const cp_table *table, const char *const *names)
{
    int64_t found = -1;
    for (; found < 0 && *names; names++)
        found = cp_table_find(table, *names);
    return found;
}

cp_status cp_table_lacks(cp_arena *arena, const cp_table *table, const char *name)
{
    return cp_fail("%s: no column \"%s\"; the header has %s", table->path, name,
                   cp_words_summary(arena, &(cp_words){table->name, table->cols, 0}, 12));
}

/* Returns how many fields are neither numbers nor missing, and gives the row of the first. */
static int64_t convert(const cp_table *table, int64_t column, double *number, int64_t *first)
{
    int64_t others = 0;
    cp_marks marks = cp_marks_for(table->separator, false);
    for (int64_t r = 0; r < table->rows; r++) {
        const char *text = table->field[column][r];
        if (cp_parse_field(text, &number[r])) {
            cp_marks_add(&marks, text, r + 1);
            continue;
        }
        number[r] = NAN;
        if (!cp_is_missing(text) && others++ == 0)
            *first = r;
    }
    const cp_doubtful_number *doubt = cp_marks_doubt(&marks);
    if (doubt && others++ == 0)
        *first = doubt->line - 1;
    return others;
}

cp_status cp_table_numbers(cp_arena *arena, const cp_table *table, int64_t column, double **out)
{
    int64_t row = 0;
    *out = CP_RAW(arena, double, table->rows);
    if (convert(table, column, *out, &row) > 0)
        return cp_fail("%s: line %" PRId64 ": \"%s\" in column \"%s\" is not a plain number",
                       table->path, table->line[row], table->field[column][row],
                       table->name[column]);
    return CP_OK;
}

bool cp_table_has_number(const cp_table *table, int64_t column)
{
    double unused;
    for (int64_t r = 0; r < table->rows; r++)
        if (cp_parse_field(table->field[column][r], &unused))
            return true;
    return false;
}

/* Spelled as flags are shown. NULL unless each text is a flag or missing, and some is a flag. */
static const char **as_flags_with_gaps(cp_arena *arena, const char *const *text, int64_t count)
{
    const char **spelled = CP_RAW(arena, const char *, count);
    bool any = false;
    for (int64_t i = 0; i < count; i++) {
        spelled[i] = !strcasecmp(text[i], "true")    ? "true"
                     : !strcasecmp(text[i], "false") ? "false"
                                                     : "";
        if (!*spelled[i] && !cp_is_missing(text[i]))
            return NULL;
        any |= *spelled[i] != 0;
    }
    return any ? spelled : NULL;
}

/* True if reading the texts as numbers would change a label such as "01" or a long serial, or
 * make one label of two, such as "1.1" and "1.10". */
static bool numbers_would_blur(cp_arena *arena, const char *const *text, const double *number,
                               int64_t count)
{
    cp_arena *scratch = cp_arena_new(arena);
    cp_index *values = cp_index_new(scratch);
    const char **spelling = CP_NEW(scratch, const char *, count);
    bool blurred = false;
    for (int64_t i = 0; i < count && !blurred; i++) {
        if (isnan(number[i]))
            continue;
        char key[CP_NUMBER_SIZE];
        snprintf(key, sizeof key, "%a", number[i]);
        const char **seen = &spelling[cp_index_add(values, key)];
        const size_t digits = strspn(text[i], "0123456789");
        blurred = (digits > 1 && *text[i] == '0') || digits > 15 ||
                  (*seen && strcmp(*seen, text[i]) != 0);
        *seen = text[i];
    }
    cp_arena_free(scratch);
    return blurred;
}

cp_column cp_table_column(cp_arena *arena, const cp_table *table, int64_t column)
{
    const char **text = table->field[column];
    cp_column out = {.name = table->name[column],
                     .flag = cp_text_as_flags(arena, text, table->rows)};
    if (out.flag || (out.text = as_flags_with_gaps(arena, text, table->rows)))
        return out;
    double *number = CP_RAW(arena, double, table->rows);
    int64_t row = 0, numbers = 0;
    const int64_t others = convert(table, column, number, &row);
    for (int64_t r = 0; r < table->rows; r++)
        numbers += !isnan(number[r]);
    if (others == 0 && numbers > 0 && !numbers_would_blur(arena, text, number, table->rows))
        out.number = number;
    else
        out.text = text;
    if (others > 0 && numbers >= others)
        cp_warn("%s: column \"%s\" is kept as text, since \"%s\" in line %" PRId64
                " is not a plain number",
                table->path, out.name, text[row], table->line[row]);
    return out;
}

cp_column cp_column_in_row_order(cp_arena *arena, const cp_table *table, int64_t number)
{
    cp_column column = cp_table_column(arena, table, number);
    if (column.text) {
        const cp_labels seen = cp_labels_from_text(arena, column.text, table->rows, CP_FIRST_SEEN);
        column.categories.names = (cp_words){seen.name, seen.levels, 0};
    }
    return column;
}
