#include "formats/dense.h"

#include "base/limits.h"
#include "base/log.h"
#include "formats/entries.h"
#include "formats/heading.h"
#include "formats/orientation.h"
#include "formats/pairs.h"
#include "text/decimal.h"
#include "text/layout.h"
#include "text/marks.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Some rows of the table, numbered from 0. */
typedef struct {
    cp_triples triples; /* with rows as cells */
    cp_words labels;    /* for each row its name, and then its notes */
    int32_t rows;
    cp_marks marks;
    cp_splitter *splitter;
    const char *problem;
    int64_t line;
} findings;

typedef struct {
    cp_arena *arena;
    cp_lines *lines;
    char separator;
    cp_heading heading;
    cp_words rows, *notes;
    cp_entries entries;
    cp_marks marks;
} reading;

/* The end of a name that needs no general parser, or NULL. Gives the name without its quotes. */
static const char *scan_name(const char *line, char separator, const char **name, int64_t *length)
{
    const bool quoted = *line == '"';
    const char stops[] = {'"', '\n', (char)(quoted ? 0 : separator), 0};
    *name = line + quoted;
    *length = (int64_t)strcspn(*name, stops);
    const char *end = *name + *length;
    if (*length == 0 || **name == ' ' || end[-1] == ' ' || (quoted && *end++ != '"'))
        return NULL;
    return *end == separator ? end : NULL;
}

/* Reads `cols` plain numbers, each after a separator. Returns the line's end, or else NULL. */
static const char *scan_values(const char *at, char separator, int64_t cols, int32_t row,
                               cp_triples *out)
{
    /* Most of a table is zeros, so "0,0,0,0," is passed over in one comparison. */
    const uint64_t zeros = ((uint64_t)separator << 8 | '0') * 0x0001000100010001;
    cp_triples triples = *out;
    int64_t col = 0;
    for (; *at == separator; col++) {
        for (int64_t skipped = 4; skipped == 4; at += 2 * skipped, col += skipped) {
            const uint64_t next = cp_word_at(at + 1) ^ zeros;
            skipped = next ? __builtin_ctzll(next) / 16 : 4;
        }
        float value;
        if (col >= cols || !(at = cp_scan_count(at + 1, separator, &value)))
            return NULL;
        cp_triples_add(&triples, row, (int32_t)col, value);
        triples.count -= value == 0;
    }
    if (*at != '\n' || col != cols)
        return NULL;
    *out = triples;
    return at;
}

static bool parse_value(const char *text, float *value)
{
    const char *end = cp_scan_count(text, 0, value);
    double wide;
    if (end && !*end)
        return true;
    if (!cp_parse_field(text, &wide) || fabs(wide) > FLT_MAX)
        return false;
    *value = (float)wide;
    return true;
}

/* Reads a row's values, however they are written. Returns what is wrong with the row, or NULL. */
static const char *parse_fields(cp_arena *arena, const reading *table, const cp_words *fields,
                                findings *found)
{
    const cp_heading *heading = &table->heading;
    if (fields->count < heading->fields || cp_record_width(fields) > heading->fields)
        return cp_format(arena,
                         "expected %" PRId64 " fields, as the header has it, but found %" PRId64,
                         heading->fields, fields->count);
    if (!*fields->item[heading->name_at])
        return "the row has no name";
    for (int32_t col = 0; col < heading->values.count; col++) {
        const char *text = fields->item[heading->value_at[col]];
        float value;
        if (!parse_value(text, &value))
            return cp_format(arena, "\"%.40s\" in column \"%s\" is not a plain, finite number",
                             text, heading->values.item[col]);
        if (value != 0)
            cp_triples_add(&found->triples, found->rows, col, value);
        cp_marks_add(&found->marks, text, found->line);
    }
    return NULL;
}

/* Reads a line of a name and plain numbers, and returns false for any other. */
static bool scan_line(cp_arena *arena, const reading *table, char *line, const char *end,
                      findings *found)
{
    const cp_heading *heading = &table->heading;
    const char *name, *at;
    int64_t length;
    if (heading->notes.count > 0 || heading->name_at > 0 ||
        !(at = scan_name(line, table->separator, &name, &length)))
        return false;
    if (cp_marks_doubt_points(&found->marks) && memchr(at, '.', end - at))
        return false;
    if (!scan_values(at, table->separator, heading->values.count, found->rows, &found->triples))
        return false;
    line[name - line + length] = 0;
    cp_words_add(arena, &found->labels, name);
    found->rows++;
    return true;
}

static void parse_line(cp_arena *arena, const reading *table, char *line, const char *end,
                       findings *found)
{
    const cp_heading *heading = &table->heading;
    cp_words fields;
    if (cp_split_record(found->splitter, line, end - line, &fields) != CP_RECORD_WHOLE)
        found->problem = "a quote is out of place";
    if (cp_record_width(&fields) == 0 ||
        (found->problem = parse_fields(arena, table, &fields, found)))
        return;
    /* The labels go back into the line, which outlasts the fields. */
    for (int64_t n = -1; n < heading->notes.count; n++) {
        cp_words_add(arena, &found->labels, line);
        line = stpcpy(line, fields.item[n < 0 ? heading->name_at : heading->note_at[n]]) + 1;
    }
    found->rows++;
}

static void parse(cp_line_run *run, const void *context)
{
    const reading *table = context;
    findings *found = run->result = run->result ? run->result : CP_NEW(run->arena, findings, 1);
    if (!found->splitter) {
        found->splitter = cp_splitter_new(run->arena, table->separator);
        found->marks = cp_marks_for(table->separator, true);
    }
    cp_triples_reserve(run->arena, &found->triples, run->size / 2 + 1);
    found->triples.count = found->labels.count = found->rows = 0;
    found->line = run->first - 1;
    for (char *line = run->text, *end; !found->problem && *line; line = end + 1) {
        end = strchr(line, '\n');
        found->line++;
        if (!scan_line(run->arena, table, line, end, found))
            parse_line(run->arena, table, line, end, found);
    }
}

static cp_status keep(cp_line_run *run, void *context)
{
    reading *table = context;
    const findings *found = run->result;
    if (found->problem)
        return cp_fail_at(table->lines, found->line, "%s", found->problem);
    if (table->rows.count > CP_MAX_CELLS)
        return cp_fail("%s: more rows than the limit of %d", cp_lines_name(table->lines),
                       CP_MAX_CELLS);
    cp_marks_join(&table->marks, &found->marks);
    for (int64_t i = 0; i < found->triples.count; i++)
        found->triples.cell[i] += (int32_t)table->rows.count;
    cp_entries_add(&table->entries, &found->triples);
    for (int64_t i = 0; i < found->labels.count; i++) {
        const int64_t note = i % (table->heading.notes.count + 1) - 1;
        if (!cp_is_utf8(found->labels.item[i]))
            return cp_fail("%s: the text is not UTF-8; save it as \"CSV UTF-8\"",
                           cp_lines_name(table->lines));
        cp_words_add(table->arena, note < 0 ? &table->rows : &table->notes[note],
                     cp_format(table->arena, "%s", found->labels.item[i]));
    }
    return CP_OK;
}

static cp_status refuse_totals(const char *path, const cp_words *names, const char *what)
{
    static const char *const words[] = {"total", "totals", "sum", "grand total"};
    for (int i = 0; i < CP_LENGTH(words); i++)
        if (strcasecmp(names->item[names->count - 1], words[i]) == 0)
            return cp_fail("%s: the last %s, \"%s\", is no gene or cell; remove it", path, what,
                           names->item[names->count - 1]);
    return CP_OK;
}

static cp_status read_rows(reading *table)
{
    const char *path = cp_lines_name(table->lines);
    table->notes = CP_NEW(table->arena, cp_words, table->heading.notes.count);
    table->marks = cp_marks_for(table->separator, true);
    CP_TRY(cp_lines_each(table->lines, parse, keep, table));
    if (table->rows.count == 0)
        return cp_fail("%s: no rows follow the header", path);
    CP_TRY(cp_marks_check(&table->marks, table->lines));
    if (cp_are_values(table->arena, table->heading.corner, &table->rows))
        return cp_fail("%s: the rows have no names: the column \"%s\" holds values; save the table "
                       "with its row names",
                       path, table->heading.corner);
    CP_TRY(refuse_totals(path, &table->rows, "row"));
    return refuse_totals(path, &table->heading.values, "column");
}

static void add_notes(const reading *table, bool of_genes, cp_dataset *out)
{
    const cp_words *names = &table->heading.notes;
    for (int64_t n = 0; n < names->count; n++) {
        const char *name = names->item[n];
        if (of_genes && !out->name && (strcasestr(name, "symbol") || strcasestr(name, "name")))
            out->name = table->notes[n].item;
        else
            cp_columns_add(table->arena, of_genes ? &out->feature_columns : &out->cell_columns,
                           (cp_column){name, .text = table->notes[n].item});
    }
    if (names->count > 0)
        cp_warn("%s: taken as notes on the %s, not as counts: %s", out->path,
                of_genes ? "genes" : "cells", cp_words_summary(table->arena, names, 8));
}

cp_status cp_read_count_table(cp_arena *arena, cp_lines *lines, const cp_read_options *options,
                              cp_dataset *out)
{
    const char *path = cp_lines_name(lines);
    reading table = {.arena = arena, .lines = lines, .entries = {.arena = arena}};
    cp_words header;
    CP_TRY(cp_find_header(arena, lines, &table.separator));
    CP_TRY(cp_next_record(lines, cp_splitter_new(arena, table.separator), &header));
    if (header.count == 0)
        return cp_fail("%s: the file is empty", path);
    if (cp_is_pairs_header(&header))
        return cp_read_pairs(arena, lines, table.separator, &header, out);
    CP_TRY(cp_read_heading(arena, lines, table.separator, &header, &table.heading));
    CP_TRY(read_rows(&table));

    const cp_words *cols = &table.heading.values;
    int rows = cp_orientation_by_barcodes(arena, &options->barcodes, &table.rows, cols);
    if (rows == CP_ROWS_BY_NAMES)
        rows = options->rows;
    if (rows == CP_ROWS_BY_NAMES)
        rows = cp_guess_orientation(table.heading.corner, &table.rows, cols);
    if (rows == CP_ROWS_BY_NAMES)
        return cp_fail("%s: the names do not show whether rows (\"%s\") or columns (\"%s\") are "
                       "genes; give --rows genes or --rows cells",
                       path, table.rows.item[0], cols->item[0]);
    const bool turned = rows == CP_ROWS_ARE_GENES;
    const cp_words *cells = turned ? cols : &table.rows;
    const cp_words *genes = turned ? &table.rows : cols;
    CP_TRY(cp_check_shape(path, cells->count, genes->count));
    const cp_sparse x = cp_entries_finish(&table.entries, table.rows.count, cols->count);
    *out = (cp_dataset){.path = path,
                        .source = turned ? "table, genes in rows" : "table, cells in rows",
                        .cells = cells->count,
                        .features = genes->count,
                        .barcode = cells->item,
                        .id = genes->item,
                        .matrix = turned ? cp_sparse_transpose(arena, &x) : x};
    add_notes(&table, turned, out);
    if (turned) {
        cp_release(x.index);
        cp_release(x.value);
    }
    return CP_OK;
}
