#include "text/records.h"

#include "base/log.h"
#include "base/number.h"

#include <csv.h>
#include <string.h>

enum { SAMPLE = 40 }; /* lines from which the layout is judged */

struct cp_splitter {
    cp_arena *arena;
    struct csv_parser parser;
    char *text; /* the record's fields, each ending in NUL */
    int64_t size, capacity, count;
    cp_words fields;
    bool open;
};

static void free_parser(void *parser)
{
    csv_free(parser);
}

cp_splitter *cp_splitter_new(cp_arena *arena, char separator)
{
    cp_splitter *splitter = CP_NEW(arena, cp_splitter, 1);
    splitter->arena = arena;
    csv_init(&splitter->parser, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL | CSV_EMPTY_IS_NULL);
    csv_set_delim(&splitter->parser, separator);
    csv_set_blk_size(&splitter->parser, 1 << 16);
    cp_arena_defer(arena, free_parser, &splitter->parser);
    return splitter;
}

static void end_field(void *field, size_t length, void *context)
{
    cp_splitter *splitter = context;
    if (!field && csv_get_delim(&splitter->parser) == ' ')
        return;
    const char *text = field ? field : "";
    for (; length > 0 && *text == ' '; length--)
        text++;
    while (length > 0 && text[length - 1] == ' ')
        length--;
    splitter->text = cp_reserve(splitter->arena, splitter->text, &splitter->capacity,
                                splitter->size + (int64_t)length + 1, 1);
    memcpy(splitter->text + splitter->size, text, length);
    splitter->size += (int64_t)length;
    splitter->text[splitter->size++] = 0;
    splitter->count++;
}

static void end_record(int ending, void *context)
{
    (void)ending;
    ((cp_splitter *)context)->open = false;
}

cp_record_state cp_split_record(cp_splitter *splitter, const char *line, int64_t length,
                                cp_words *fields)
{
    struct csv_parser *parser = &splitter->parser;
    *fields = (cp_words){0};
    if (!splitter->open)
        splitter->size = splitter->count = 0;
    splitter->open = true;
    if (csv_parse(parser, line, length, end_field, end_record, splitter) != (size_t)length ||
        csv_parse(parser, "\n", 1, end_field, end_record, splitter) != 1)
        return CP_RECORD_MISQUOTED;
    if (splitter->open)
        return CP_RECORD_OPEN;
    splitter->fields.count = 0;
    for (const char *at = splitter->text; splitter->fields.count < splitter->count;
         at += strlen(at) + 1)
        cp_words_add(splitter->arena, &splitter->fields, at);
    *fields = splitter->fields;
    return CP_RECORD_WHOLE;
}

int64_t cp_record_width(const cp_words *fields)
{
    int64_t width = fields->count;
    while (width > 0 && !*fields->item[width - 1])
        width--;
    return width;
}

cp_status cp_next_record(cp_lines *lines, cp_splitter *splitter, cp_words *fields)
{
    *fields = (cp_words){0};
    for (int64_t first = 0; cp_record_width(fields) == 0;) {
        char *line;
        CP_TRY(cp_lines_next(lines, &line));
        if (!line) {
            fields->count = 0;
            return splitter->open ? cp_fail_at(lines, first, "a quote is never closed") : CP_OK;
        }
        const int64_t number = cp_lines_number(lines);
        first = splitter->open ? first : number;
        if (!cp_is_utf8(line))
            return cp_fail_at(lines, number, "the text is not UTF-8; save it as \"CSV UTF-8\"");
        if (cp_split_record(splitter, line, (int64_t)strlen(line), fields) == CP_RECORD_MISQUOTED)
            return cp_fail_at(lines, number, "a quote stands inside a field");
    }
    return CP_OK;
}

/* How one line looks under one separator. */
typedef struct {
    int64_t fields, filled;
    bool starts_filled, comment;
} outline;

typedef struct {
    outline line[SAMPLE];
    int count;
    int64_t fields; /* the most usual number */
    int64_t filled; /* the most that a line has, up to that */
    int agreement;
} sketch;

static void outline_lines(cp_arena *arena, const char *text, int64_t size, char separator,
                          sketch *out)
{
    cp_arena *scratch = cp_arena_new(arena);
    cp_splitter *splitter = cp_splitter_new(scratch, separator);
    csv_set_opts(&splitter->parser, CSV_REPALL_NL | CSV_EMPTY_IS_NULL); /* a title may be sloppy */
    for (const char *end, *stop = text + size; text < stop; text = end + 1) {
        end = memchr(text, '\n', stop - text);
        cp_words fields;
        cp_split_record(splitter, text, end - text, &fields);
        outline *line = &out->line[out->count++];
        line->fields = fields.count;
        for (int64_t i = 0; i < fields.count; i++)
            line->filled += *fields.item[i] != 0;
        line->starts_filled = fields.count > 0 && *fields.item[0];
        line->comment = *text == '#' || (end - text == 5 && memcmp(text, "sep=", 4) == 0);
        out->filled = CP_MAX(out->filled, line->comment ? 0 : line->filled);
        if (splitter->open) /* no title; the line that closes the record speaks for it */
            line->filled = -1;
    }
    cp_arena_free(scratch);
}

/* Two points for each line with the usual number of fields, and one for a header one short. */
static void score(sketch *lines)
{
    for (int i = 0; i < lines->count; i++) {
        const int64_t fields = lines->line[i].fields;
        int points = 0;
        for (int j = 0; j < lines->count; j++) {
            const outline *other = &lines->line[j];
            if (other->filled > 0 && other->fields == fields)
                points += 2;
            else if (other->filled > 0 && other->fields == fields - 1 && points == 0)
                points = 1;
        }
        if (lines->line[i].filled > 0 && points >= lines->agreement) {
            lines->agreement = points;
            lines->fields = fields;
        }
    }
    lines->filled = CP_MIN(lines->filled, lines->fields);
}

static bool is_title(const sketch *lines, int at)
{
    const outline *line = &lines->line[at];
    if (line->filled == 0 || (line->comment && line->filled != lines->filled))
        return true;
    if (line->filled < 0 || line->filled > 2 || line->filled >= lines->filled)
        return false;
    const bool padded = line->filled == 1 && line->fields > 1;
    if (line->starts_filled && (line->filled < lines->filled - 1 || padded))
        return true;
    /* It could be a header one field short, unless a blank line sets it off from the table. */
    while (at < lines->count && lines->line[at].filled > 0 &&
           lines->line[at].filled < lines->filled)
        at++;
    return at < lines->count && lines->line[at].filled == 0;
}

cp_status cp_find_header(cp_arena *arena, cp_lines *lines, char *separator)
{
    const char *text;
    int64_t size;
    CP_TRY(cp_lines_ahead(lines, SAMPLE, &text, &size));
    sketch best = {0};
    *separator = '\t';
    for (const char *next = "\t;,| "; *next && !(*next == ' ' && best.count > 0); next++) {
        sketch trial = {0};
        if (!memchr(text, *next, size))
            continue;
        outline_lines(arena, text, size, *next, &trial);
        score(&trial);
        if (trial.fields > 1 && trial.agreement > best.agreement) {
            best = trial;
            *separator = *next;
        }
    }
    int titles = 0;
    for (int i = 0; i < best.count - 1 && is_title(&best, i); i++) {
        char *line;
        CP_TRY(cp_lines_next(lines, &line));
        titles += best.line[i].filled > 0;
    }
    if (titles > 0)
        cp_note("%s: passed over %d line%s above the header", cp_lines_name(lines), titles,
                cp_plural(titles));
    return CP_OK;
}

bool cp_is_missing(const char *text)
{
    static const char *const words[] = {"", "NA", "NaN", "N/A", "#N/A", "<NA>", "null"};
    for (int i = 0; i < CP_LENGTH(words); i++)
        if (strcasecmp(text, words[i]) == 0)
            return true;
    return false;
}

/* True for text such as "12,345", where `mark` could be separating thousands. */
static bool could_be_thousands(const char *text, const char *mark)
{
    const char *digits = text + (*text == '-');
    return mark > digits && mark - digits <= 3 && *digits != '0' &&
           strspn(mark + 1, "0123456789") == 3 && !mark[4];
}

cp_number_mark cp_judge_mark(const char *text, char mark)
{
    const char *at = strchr(text, mark);
    return !at ? CP_NO_MARK : could_be_thousands(text, at) ? CP_DOUBTFUL_MARK : CP_DECIMAL_MARK;
}

bool cp_points_matter(const cp_points *points, char separator)
{
    return (separator == ';' || separator == '\t') && points->verdict != CP_DECIMAL_MARK;
}

void cp_points_add(cp_points *points, cp_number_mark verdict, int64_t line)
{
    if (verdict > points->verdict)
        *points = (cp_points){verdict, line};
}

cp_status cp_points_check(const cp_points *points, const cp_lines *lines)
{
    if (points->verdict != CP_DOUBTFUL_MARK)
        return CP_OK;
    return cp_fail_at(lines, points->line,
                      "a point as in 1.234 may be separating thousands; save the table without "
                      "such separators, or with more decimals");
}

bool cp_parse_field(const char *text, char separator, double *value)
{
    const char *comma = strchr(text, ',');
    if (!comma)
        return cp_parse_number(text, value);
    char pointed[64];
    const size_t size = strlen(text) + 1;
    if (size > sizeof pointed || (separator != ';' && could_be_thousands(text, comma)))
        return false;
    memcpy(pointed, text, size);
    pointed[comma - text] = '.';
    return cp_parse_number(pointed, value);
}
