#include "text/layout.h"

#include "base/log.h"
#include "text/records.h"

#include <string.h>

enum { SAMPLE = 40 }; /* lines from which the layout is judged */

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
    cp_splitter_relax(splitter); /* a title may be sloppy */
    for (const char *end, *stop = text + size; text < stop; text = end + 1) {
        end = memchr(text, '\n', stop - text);
        cp_words fields;
        const cp_record_state state = cp_split_record(splitter, text, end - text, &fields);
        outline *line = &out->line[out->count++];
        line->fields = fields.count;
        for (int64_t i = 0; i < fields.count; i++)
            line->filled += *fields.item[i] != 0;
        line->starts_filled = fields.count > 0 && *fields.item[0];
        line->comment = *text == '#' || (end - text == 5 && memcmp(text, "sep=", 4) == 0);
        out->filled = CP_MAX(out->filled, line->comment ? 0 : line->filled);
        if (state == CP_RECORD_OPEN) /* no title; the line that closes the record speaks for it */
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
