#include "formats/dense.h"

#include "base/limits.h"
#include "base/log.h"
#include "formats/decimal.h"
#include "formats/entries.h"
#include "formats/orientation.h"
#include "formats/pairs.h"

#include <endian.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

typedef struct {
    cp_arena *arena;
    cp_lines *lines;
    char separator;
    const char *corner;
    cp_words cols, rows;
    cp_entries entries; /* with the table's rows as cells */
} reading;

/* What one run holds. Its rows are numbered from 0. */
typedef struct {
    cp_triples triples;
    cp_words names;
    cp_splitter *splitter;
    const char *problem;
    int64_t line;
} findings;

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
        for (int skipped = 4; skipped == 4; at += 2 * skipped, col += skipped) {
            uint64_t next;
            memcpy(&next, at + 1, sizeof next);
            next = le64toh(next) ^ zeros;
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

/* Reads a row's fields, however they are written. Returns what is wrong with them, or NULL. */
static const char *parse_fields(cp_arena *arena, const reading *table, const cp_words *fields,
                                int32_t row, cp_triples *out)
{
    const int64_t cols = table->cols.count;
    if (fields->count <= cols || cp_record_width(fields) > cols + 1)
        return cp_format(arena,
                         "expected a name and %" PRId64 " value%s, but found %" PRId64 " field%s",
                         cols, cp_plural(cols), fields->count, cp_plural(fields->count));
    if (!*fields->item[0])
        return "the row has no name";
    for (int32_t col = 0; col < cols; col++) {
        const char *text = fields->item[col + 1];
        double value;
        if (!cp_parse_field(text, table->separator, &value) || fabs(value) > FLT_MAX)
            return cp_format(arena, "\"%.40s\" in column \"%s\" is not a plain, finite number",
                             text, table->cols.item[col]);
        if (value != 0)
            cp_triples_add(out, row, col, (float)value);
    }
    return NULL;
}

/* Reads one line, and returns its end. */
static char *parse_line(cp_arena *arena, const reading *table, char *line, findings *found)
{
    const int32_t row = (int32_t)found->names.count;
    const char *name, *end;
    int64_t length;
    if ((end = scan_name(line, table->separator, &name, &length)) &&
        (end = scan_values(end, table->separator, table->cols.count, row, &found->triples))) {
        line[name - line + length] = 0;
        cp_words_add(arena, &found->names, name);
        return (char *)end;
    }
    end = strchr(line, '\n');
    cp_words fields;
    if (cp_split_record(found->splitter, line, end - line, &fields) != CP_RECORD_WHOLE) {
        found->problem = "a quote is out of place";
    } else if (cp_record_width(&fields) > 0) {
        found->problem = parse_fields(arena, table, &fields, row, &found->triples);
        cp_words_add(arena, &found->names,
                     memcpy(line, fields.item[0], strlen(fields.item[0]) + 1));
    }
    return (char *)end;
}

static void parse(cp_run *run, const void *context)
{
    const reading *table = context;
    findings *found = run->result = run->result ? run->result : CP_NEW(run->arena, findings, 1);
    if (!found->splitter)
        found->splitter = cp_splitter_new(run->arena, table->separator);
    cp_triples_reserve(run->arena, &found->triples, run->size / 2 + 1);
    found->triples.count = found->names.count = 0;
    found->line = run->first - 1;
    for (char *line = run->text; !found->problem && line < run->text + run->size; found->line++)
        line = parse_line(run->arena, table, line, found) + 1;
}

static cp_status keep(cp_run *run, void *context)
{
    reading *table = context;
    const findings *found = run->result;
    if (found->problem)
        return cp_fail_at(table->lines, found->line, "%s", found->problem);
    if (table->rows.count > CP_MAX_CELLS)
        return cp_fail("%s: more rows than the limit of %d", cp_lines_name(table->lines),
                       CP_MAX_CELLS);
    for (int64_t i = 0; i < found->triples.count; i++)
        found->triples.cell[i] += (int32_t)table->rows.count;
    cp_entries_add(&table->entries, &found->triples);
    for (int64_t i = 0; i < found->names.count; i++)
        cp_words_add(table->arena, &table->rows,
                     cp_format(table->arena, "%s", found->names.item[i]));
    return CP_OK;
}

/* True for a row of values. Column numbers, which pandas writes for want of names, rise. */
static bool holds_values(const cp_words *header, char separator)
{
    bool rising = true;
    double value, last = -1;
    for (int64_t i = 1; i < header->count; i++, last = value) {
        if (!cp_parse_field(header->item[i], separator, &value))
            return false;
        rising &= value > last;
    }
    return !rising;
}

/* The first row shows whether the header has a field for the column of names. */
static cp_status name_columns(reading *table, cp_words header, const cp_words *first, int64_t line)
{
    header.count = cp_record_width(&header);
    if (*header.item[0] && holds_values(&header, table->separator))
        return cp_fail_at(table->lines, line, "expected a header of names, but found values");
    const bool corner = !*header.item[0] || cp_record_width(first) != header.count + 1;
    table->corner = corner ? header.item[0] : "";
    table->cols = (cp_words){header.item + corner, header.count - corner, 0};
    if (table->cols.count == 0)
        return cp_fail("%s: not a count matrix in any form that load knows",
                       cp_lines_name(table->lines));
    if (table->cols.count > CP_MAX_CELLS)
        return cp_fail_at(table->lines, line, "more columns than the limit of %d", CP_MAX_CELLS);
    const int64_t unnamed = cp_words_find(&table->cols, "");
    if (unnamed >= 0)
        return cp_fail_at(table->lines, line, "column %" PRId64 " has no name", unnamed + 2);
    return CP_OK;
}

static cp_status read_rows(reading *table, const cp_words *header)
{
    const int64_t header_line = cp_lines_number(table->lines);
    cp_words first;
    CP_TRY(cp_next_record(table->lines, cp_splitter_new(table->arena, table->separator), &first));
    if (first.count == 0)
        return cp_fail("%s: no rows follow the header", cp_lines_name(table->lines));
    CP_TRY(name_columns(table, *header, &first, header_line));
    findings found = {.names = {first.item, 1, 0}, .line = cp_lines_number(table->lines)};
    cp_triples_reserve(table->arena, &found.triples, first.count);
    found.problem = parse_fields(table->arena, table, &first, 0, &found.triples);
    CP_TRY(keep(&(cp_run){.result = &found}, table));
    return cp_lines_each(table->lines, parse, keep, table);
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

cp_status cp_read_count_table(cp_arena *arena, cp_lines *lines, int rows, cp_dataset *out)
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
    CP_TRY(read_rows(&table, &header));
    CP_TRY(refuse_totals(path, &table.rows, "row"));
    CP_TRY(refuse_totals(path, &table.cols, "column"));

    if (rows == CP_ROWS_BY_NAMES)
        rows = cp_guess_orientation(table.corner, &table.rows, &table.cols);
    if (rows == CP_ROWS_BY_NAMES)
        return cp_fail("%s: the names do not show whether rows (\"%s\") or columns (\"%s\") are "
                       "genes; give --rows genes or --rows cells",
                       path, table.rows.item[0], table.cols.item[0]);
    const bool turned = rows == CP_ROWS_ARE_GENES;
    const cp_words *cells = turned ? &table.cols : &table.rows;
    const cp_words *genes = turned ? &table.rows : &table.cols;
    CP_TRY(cp_check_shape(path, cells->count, genes->count));
    const cp_sparse x = cp_entries_finish(&table.entries, table.rows.count, table.cols.count);
    *out = (cp_dataset){.path = path,
                        .source = turned ? "table, genes in rows" : "table, cells in rows",
                        .cells = cells->count,
                        .features = genes->count,
                        .barcode = cells->item,
                        .id = genes->item,
                        .matrix = turned ? cp_sparse_transpose(arena, &x) : x};
    if (turned) {
        cp_release(x.index);
        cp_release(x.value);
    }
    return CP_OK;
}
