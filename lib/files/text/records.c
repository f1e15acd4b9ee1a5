#include "text/records.h"

#include <csv.h>
#include <string.h>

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

void cp_splitter_relax(cp_splitter *splitter)
{
    csv_set_opts(&splitter->parser, CSV_REPALL_NL | CSV_EMPTY_IS_NULL);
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

bool cp_is_missing(const char *text)
{
    static const char *const words[] = {"", "NA", "NaN", "N/A", "#N/A", "<NA>", "null"};
    for (int i = 0; i < CP_LENGTH(words); i++)
        if (strcasecmp(text, words[i]) == 0)
            return true;
    return false;
}

bool cp_are_same_words(const char *a, const char *b)
{
    static const char between[] = " _.";
    while (*a && *b) {
        const size_t word = strcspn(a, between), gap = strspn(a + word, between);
        if (word != strcspn(b, between) || strncasecmp(a, b, word) != 0 || !gap != !b[word])
            return false;
        a += word + gap;
        b += word + strspn(b + word, between);
    }
    return !*a && !*b;
}
