#include "formats/heading.h"

#include "base/limits.h"
#include "text/marks.h"

#include <inttypes.h>
#include <string.h>

enum { SAMPLE = 20 };

typedef struct {
    int rows;
    int64_t width;       /* of the first row */
    bool *text, *number; /* for each field: whether some row has one */
} sample;

/* Leaves out rows that are faulty: they get their error when they are read. */
static cp_status look_ahead(cp_arena *arena, cp_lines *lines, char separator, int64_t most,
                            sample *out)
{
    const char *text;
    int64_t size;
    CP_TRY(cp_lines_ahead(lines, SAMPLE, &text, &size));
    cp_splitter *splitter = cp_splitter_new(arena, separator);
    *out = (sample){.text = CP_NEW(arena, bool, most), .number = CP_NEW(arena, bool, most)};
    for (const char *end, *stop = text + size; text < stop; text = end + 1) {
        end = memchr(text, '\n', stop - text);
        cp_words fields;
        if (cp_split_record(splitter, text, end - text, &fields) != CP_RECORD_WHOLE)
            break;
        const int64_t width = cp_record_width(&fields);
        if (width > 0 && out->rows++ == 0)
            out->width = width;
        for (int64_t f = 0; f < CP_MIN(width, most); f++) {
            double unused;
            if (out->number[f] || cp_parse_field(fields.item[f], &unused))
                out->number[f] = true;
            else /* "1,234.5" and "inf" are bad values, not text */
                out->text[f] |= !cp_is_missing(fields.item[f]) &&
                                !strchr("0123456789-#", *fields.item[f]) &&
                                strcasecmp(fields.item[f], "inf") != 0;
        }
    }
    return CP_OK;
}

static bool holds_text(const sample *rows, int64_t field)
{
    return rows->rows > 1 && rows->text[field] && !rows->number[field];
}

/* True for a row of values. Column numbers, which pandas writes for want of names, rise. */
static bool holds_values(const char *const *name, int64_t count)
{
    bool rising = true;
    double value, last = -1;
    for (int64_t i = 1; i < count; i++, last = value) {
        if (!cp_parse_field(name[i], &value))
            return false;
        rising &= value > last;
    }
    return *name[0] && !rising;
}

static bool is_place(const char *name)
{
    static const char *const words[] = {"chr", "start", "end", "strand", "length"};
    for (int i = 0; i < CP_LENGTH(words); i++)
        if (strcasecmp(name, words[i]) == 0)
            return true;
    return false;
}

/* Names come first, even if they are numbers, unless the header puts them last. */
static int64_t find_names(const sample *rows, const char *const *name, int64_t fields)
{
    const int64_t last = fields - 1;
    const bool first_is_id = !*name[0] || strcasestr(name[0], "id") || strcasestr(name[0], "gene");
    const bool last_is_id = !*name[last] || strcasestr(name[last], "gene") ||
                            strcasestr(name[last], "cell") || strcasestr(name[last], "barcode");
    return rows->number[0] && !first_is_id && holds_text(rows, last) && last_is_id ? last : 0;
}

cp_status cp_read_heading(cp_arena *arena, cp_lines *lines, char separator, const cp_words *header,
                          cp_heading *out)
{
    const int64_t line = cp_lines_number(lines), named = cp_record_width(header);
    if (named > CP_MAX_CELLS)
        return cp_fail_at(lines, line, "more columns than the limit of %d", CP_MAX_CELLS);
    if (holds_values(header->item, named))
        return cp_fail_at(lines, line, "expected a header of names, but found values");
    sample rows;
    CP_TRY(look_ahead(arena, lines, separator, named + 1, &rows));

    /* R gives the column of row names no field in the header. */
    const bool longer = *header->item[0] && rows.width == named + 1;
    const bool names_last = header->count > named && rows.number[0] && holds_text(&rows, named);
    const int shift = longer && !names_last;
    const int64_t fields = named + longer;
    const char **name = CP_RAW(arena, const char *, fields);
    name[0] = name[fields - 1] = "";
    memcpy(name + shift, header->item, named * sizeof *name);
    *out = (cp_heading){.fields = fields,
                        .name_at = find_names(&rows, name, fields),
                        .value_at = CP_RAW(arena, int64_t, fields),
                        .note_at = CP_RAW(arena, int64_t, fields)};
    out->corner = name[out->name_at];
    for (int64_t f = 0; f < fields; f++) {
        if (f == out->name_at)
            continue;
        if (!*name[f])
            return cp_fail_at(lines, line, "column %" PRId64 " has no name", f + 1);
        const bool note = holds_text(&rows, f) || is_place(name[f]);
        cp_words *kind = note ? &out->notes : &out->values;
        (note ? out->note_at : out->value_at)[kind->count] = f;
        cp_words_add(arena, kind, name[f]);
    }
    if (out->values.count == 0)
        return cp_fail("%s: has no column of numbers, nor any other form of counts that load knows",
                       cp_lines_name(lines));
    return CP_OK;
}
