#include "formats/market.h"

#include "base/number.h"
#include "formats/market_counts.h"
#include "text/decimal.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

static const char banner[] = "%%MatrixMarket";

bool cp_is_market(const char *first_line)
{
    return strncasecmp(first_line, banner, strlen(banner)) == 0;
}

/* Cuts a line at blanks. Stores the first `most` words, and counts at most one more. */
static int split_words(char *line, const char **word, int most)
{
    int count = 0;
    for (const char *next; count <= most && (next = strtok_r(line, " \t", &line)); count++)
        if (count < most)
            word[count] = next;
    return count;
}

static bool is_one_of(const char *word, const char *a, const char *b)
{
    return strcasecmp(word, a) == 0 || strcasecmp(word, b) == 0;
}

static cp_status read_banner(cp_lines *lines, cp_market *out)
{
    char *line;
    const char *word[5];
    CP_TRY(cp_lines_next(lines, &line));
    if (!line)
        return cp_fail("%s: the file is empty", cp_lines_name(lines));
    if (!cp_is_market(line) || split_words(line, word, 5) < 5)
        return cp_fail_at(lines, 1, "expected \"%s matrix coordinate integer general\"", banner);
    out->pattern = strcasecmp(word[3], "pattern") == 0;
    out->symmetric = strcasecmp(word[4], "symmetric") == 0;
    const bool numbers =
        is_one_of(word[3], "integer", "unsigned-integer") || is_one_of(word[3], "real", "double");
    const char *odd = strcasecmp(word[1], "matrix") != 0            ? word[1]
                      : strcasecmp(word[2], "coordinate") != 0      ? word[2]
                      : !out->pattern && !numbers                   ? word[3]
                      : !is_one_of(word[4], "general", "symmetric") ? word[4]
                                                                    : NULL;
    if (odd)
        return cp_fail_at(lines, 1, "Matrix Market files of the kind \"%s\" are not read", odd);
    return CP_OK;
}

/* R writes 100000 as 1e+05, even in an index. */
static bool parse_size(const char *text, int64_t *size)
{
    double value;
    if (!cp_parse_number(text, &value) || value != floor(value) || value < 0 || value > 9e18)
        return false;
    *size = (int64_t)value;
    return true;
}

cp_status cp_market_header(cp_lines *lines, cp_market *out)
{
    CP_TRY(read_banner(lines, out));
    const char *word[3] = {"", "", ""};
    int words = 0;
    while (words == 0 || *word[0] == '%') {
        char *line;
        CP_TRY(cp_lines_next(lines, &line));
        if (!line)
            return cp_fail("%s: the file ends before its size line", cp_lines_name(lines));
        words = split_words(line, word, 3);
    }
    if (words != 3 || !parse_size(word[0], &out->rows) || !parse_size(word[1], &out->cols) ||
        !parse_size(word[2], &out->entries))
        return cp_fail_at(lines, cp_lines_number(lines),
                          "expected the numbers of rows, columns and entries");
    if (out->symmetric && out->rows != out->cols)
        return cp_fail_at(lines, cp_lines_number(lines), "a symmetric matrix must be square");
    return CP_OK;
}

typedef struct {
    cp_lines *lines;
    cp_market header;
    cp_entry_sink sink;
    void *context;
    int64_t found;
} reading;

/* A run's entries, with the file's rows as cells. */
typedef struct {
    cp_triples triples;
    int64_t found;
    const char *problem;
    int64_t line;
} findings;

/* Reads lines of plain numbers, and returns the first that is otherwise. */
static const char *scan_plain(const cp_market *header, const char *line, cp_triples *out)
{
    const uint64_t rows = header->rows, cols = header->cols;
    const bool pattern = header->pattern;
    cp_triples triples = *out;
    for (const char *at;; line = at + 1) {
        uint64_t row, col;
        float value = 1;
        if (!(at = cp_scan_whole(line, &row)) || (*at != ' ' && *at != '\t') ||
            !(at = cp_scan_whole(at + 1, &col)))
            break;
        if (!pattern &&
            ((*at != ' ' && *at != '\t') || !(at = cp_scan_count(at + 1, '\n', &value))))
            break;
        if (*at != '\n' || row - 1 >= rows || col - 1 >= cols)
            break;
        cp_triples_add(&triples, (int32_t)row - 1, (int32_t)col - 1, value);
    }
    *out = triples;
    return line;
}

/* Reads any line. Returns what is wrong with it, or NULL. */
static const char *parse_line(cp_arena *arena, const cp_market *header, char *line, cp_triples *out)
{
    const char *word[3] = {NULL, NULL, "1"};
    const int words = split_words(line, word, 3);
    if (words == 0 || *word[0] == '%')
        return NULL;
    if (words != (header->pattern ? 2 : 3))
        return header->pattern ? "expected a row and a column"
                               : "expected a row, a column and a value";
    int64_t row, col;
    double value;
    if (!parse_size(word[0], &row) || row < 1 || row > header->rows)
        return cp_format(arena, "row %.40s is not in 1 to %" PRId64, word[0], header->rows);
    if (!parse_size(word[1], &col) || col < 1 || col > header->cols)
        return cp_format(arena, "column %.40s is not in 1 to %" PRId64, word[1], header->cols);
    if (!cp_parse_number(word[2], &value) || fabs(value) > FLT_MAX)
        return cp_format(arena, "\"%.40s\" is not a finite number", word[2]);
    cp_triples_add(out, (int32_t)row - 1, (int32_t)col - 1, (float)value);
    return NULL;
}

static void parse(cp_line_run *run, const void *context)
{
    const cp_market *header = &((const reading *)context)->header;
    findings *found = run->result = run->result ? run->result : CP_NEW(run->arena, findings, 1);
    cp_triples *triples = &found->triples;
    cp_triples_reserve(run->arena, triples, 2 * run->count);
    triples->count = 0;
    found->problem = NULL;
    char *at = cp_scan_market_counts(header, run->text, run->text + run->size, triples);
    found->line = run->first - 1 + triples->count;
    while (!found->problem) {
        const int64_t before = triples->count;
        char *line = (char *)scan_plain(header, at, triples);
        if (!*line)
            break;
        found->line += triples->count - before + 1;
        at = strchr(line, '\n');
        *at++ = 0;
        found->problem = parse_line(run->arena, header, line, triples);
    }
    found->found = triples->count;
    for (int64_t i = 0; header->symmetric && i < found->found; i++)
        if (triples->cell[i] != triples->feature[i])
            cp_triples_add(triples, triples->feature[i], triples->cell[i], triples->value[i]);
}

static cp_status keep(cp_line_run *run, void *context)
{
    reading *state = context;
    const findings *found = run->result;
    if (found->problem)
        return cp_fail_at(state->lines, found->line, "%s", found->problem);
    state->found += found->found;
    if (state->found > state->header.entries)
        return cp_fail("%s: more entries follow than the %" PRId64 " that the header promises",
                       cp_lines_name(state->lines), state->header.entries);
    return state->sink(&found->triples, state->context);
}

cp_status cp_market_entries(cp_lines *lines, const cp_market *header, cp_entry_sink sink,
                            void *context)
{
    reading state = {lines, *header, sink, context, 0};
    CP_TRY(cp_lines_each(lines, parse, keep, &state));
    if (state.found < header->entries)
        return cp_fail("%s: cut off: the header promises %" PRId64 " entries, and %" PRId64
                       " follow",
                       cp_lines_name(lines), header->entries, state.found);
    return CP_OK;
}
