#include "stream/record.h"

#include "base/limits.h"
#include "stream/sparse.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK_FORMAT "\tcheck=%08" PRIx32
enum { CHECK_LENGTH = sizeof "\tcheck=01234567" - 1 };

static const char *const words[] = {[CP_OPENING] = "cellpipe",
                                    [CP_BLOCK_START] = "block",
                                    [CP_PIECE] = "frame",
                                    [CP_BLOCK_END] = "close",
                                    [CP_CLOSING] = "end"};

static void print_piece(FILE *out, const cp_frame *frame, const cp_piece *piece)
{
    fprintf(out, "\tname=%s\tkind=%s\ttype=%s", frame->name, cp_kind_name(frame->kind),
            cp_type_name(piece->type));
    if (frame->kind == CP_SPARSE)
        fprintf(out, "\tindex=%s", cp_type_name(piece->index));
    fprintf(out, "\trows=%" PRId64 "\tcols=%" PRId64, frame->rows, frame->cols);
    fprintf(out, "\tfirst=%" PRId64 "\tcount=%" PRId64, piece->first, piece->count);
    fprintf(out, "\tbytes=%" PRId64 "\tcrc=%08" PRIx32, piece->payload.bytes, piece->crc);
    if (piece->payload.shared)
        fprintf(out, "\tat=%" PRId64, piece->payload.offset);
    if (piece->first > 0)
        return;
    if (*frame->role)
        fprintf(out, "\trole=%s", frame->role);
    if (frame->by)
        fprintf(out, "\tby=%s", frame->by);
    if (frame->user_supplied)
        fputs("\tbrought=1", out);
    fprintf(out, "\torigin=%08" PRIx32, frame->origin);
    for (int64_t i = 0; i < frame->from.count; i++)
        fprintf(out, "\tfrom=%s", frame->from.item[i]);
    for (int64_t i = 0; i < frame->categories.names.count; i++)
        fprintf(out, "\tcategory=%s", frame->categories.names.item[i]);
    if (frame->categories.ordered)
        fputs("\tordered=1", out);
}

const char *cp_record_format(cp_arena *arena, const cp_record *record)
{
    cp_draft line;
    FILE *out = cp_draft_open(&line);
    fputs(words[record->kind], out);
    if (record->kind == CP_OPENING)
        fprintf(out, "\tversion=%d", CP_FORMAT_VERSION);
    if (record->kind == CP_BLOCK_START)
        fprintf(out, "\tname=%s\tcells=%" PRId64 "\tpooled=%d", record->name, record->cells,
                record->pooled);
    if (record->kind == CP_PIECE)
        print_piece(out, record->frame, &record->piece);
    if (record->kind == CP_CLOSING)
        fprintf(out, "\tblocks=%" PRId64, record->blocks);
    if (record->kind == CP_CLOSING || record->kind == CP_BLOCK_END)
        fprintf(out, "\tpieces=%" PRId64, record->pieces);
    if (fflush(out) != 0)
        cp_out_of_memory();
    fprintf(out, CHECK_FORMAT "\n", cp_crc(0, line.text, (int64_t)line.length));
    return cp_draft_close(arena, &line);
}

/* The key=value fields of a line. A field that is missing or out of range sets `faulty`. */
typedef struct {
    cp_words field;
    bool faulty;
} fields;

static const char *value_if(const char *field, const char *key)
{
    return cp_starts_with(field, key) && field[strlen(key)] == '=' ? field + strlen(key) + 1 : NULL;
}

/* With no fallback the field is required. */
static const char *text_of(fields *line, const char *key, const char *fallback)
{
    for (int64_t i = 0; i < line->field.count; i++)
        if (value_if(line->field.item[i], key))
            return value_if(line->field.item[i], key);
    line->faulty |= !fallback;
    return fallback ? fallback : "";
}

/* For a field that may be repeated. */
static cp_words every_value(cp_arena *arena, const fields *line, const char *key)
{
    cp_words values = {0};
    for (int64_t i = 0; i < line->field.count; i++)
        if (value_if(line->field.item[i], key))
            cp_words_add(arena, &values, value_if(line->field.item[i], key));
    return values;
}

static int64_t parse_number(fields *line, const char *text, int base, int64_t most)
{
    char *end;
    const int64_t value = strtoll(text, &end, base);
    const bool sound = end != text && !*end && value >= 0 && value <= most;
    line->faulty |= !sound;
    return sound ? value : 0;
}

static int64_t number_of(fields *line, const char *key, int64_t most)
{
    return parse_number(line, text_of(line, key, NULL), 10, most);
}

static cp_type type_of(fields *line, const char *key)
{
    const char *name = text_of(line, key, NULL);
    cp_type type = CP_BOOL;
    while (type < CP_UTF8 && strcmp(name, cp_type_name(type)) != 0)
        type++;
    line->faulty |= strcmp(name, cp_type_name(type)) != 0;
    return type;
}

static bool is_unsigned(cp_type type)
{
    return type == CP_U8 || type == CP_U16 || type == CP_U32;
}

/* Each row takes at least a byte, so no claimed size can outgrow the input that backs it. */
static bool size_agrees(const cp_frame *frame, const cp_piece *piece)
{
    const int64_t bytes = piece->payload.bytes;
    if (piece->count > frame->rows - piece->first || (!piece->count && frame->rows))
        return false;
    if (frame->kind == CP_STRINGS)
        return piece->type == CP_UTF8 && frame->cols == 1 && bytes >= piece->count;
    if (frame->kind == CP_SPARSE)
        return is_unsigned(piece->index) && (is_unsigned(piece->type) || piece->type == CP_F32) &&
               cp_sparse_entries(piece) >= 0;
    return piece->type != CP_UTF8 && frame->cols > 0 &&
           bytes == piece->count * frame->cols * cp_type_size(piece->type);
}

static void parse_piece(cp_arena *arena, fields *line, cp_record *out)
{
    const char *kind_name = text_of(line, "kind", NULL);
    cp_kind kind = CP_DENSE;
    while (kind < CP_STRINGS && strcmp(kind_name, cp_kind_name(kind)) != 0)
        kind++;
    cp_frame *frame = cp_frame_new(arena, text_of(line, "name", NULL), kind, 0, 0);
    frame->rows = number_of(line, "rows", INT32_MAX);
    frame->cols = number_of(line, "cols", CP_MAX_CELLS);
    frame->role = text_of(line, "role", "");
    frame->by = text_of(line, "by", "unknown");
    frame->user_supplied = parse_number(line, text_of(line, "brought", "0"), 10, 1);
    frame->origin = (uint32_t)parse_number(line, text_of(line, "origin", "0"), 16, UINT32_MAX);
    frame->from = every_value(arena, line, "from");
    frame->categories.names = every_value(arena, line, "category");
    line->faulty |= cp_words_find(&frame->categories.names, "") >= 0 ||
                    (frame->categories.names.count > 1 &&
                     cp_first_repeat(frame->categories.names.item, frame->categories.names.count));
    frame->categories.ordered = parse_number(line, text_of(line, "ordered", "0"), 10, 1);

    cp_piece *piece = &out->piece;
    piece->type = type_of(line, "type");
    piece->index = kind == CP_SPARSE ? type_of(line, "index") : CP_U8;
    piece->first = number_of(line, "first", INT32_MAX);
    piece->count = number_of(line, "count", INT32_MAX);
    piece->crc = (uint32_t)parse_number(line, text_of(line, "crc", NULL), 16, UINT32_MAX);
    piece->payload = (cp_payload){.bytes = number_of(line, "bytes", CP_MAX_PAYLOAD), .file = -1};
    piece->payload.shared = *text_of(line, "at", "");
    piece->payload.offset = parse_number(line, text_of(line, "at", "0"), 10, INT64_MAX / 2);
    line->faulty |= strcmp(kind_name, cp_kind_name(kind)) != 0 || !size_agrees(frame, piece);
    out->frame = frame;
}

/* Checks the line's last field, and cuts it off. */
static bool passes_check(char *line)
{
    const size_t length = strlen(line);
    if (length < CHECK_LENGTH)
        return false;
    char expected[CHECK_LENGTH + 1], *field = line + length - CHECK_LENGTH;
    snprintf(expected, sizeof expected, CHECK_FORMAT, cp_crc(0, line, field - line));
    const bool same = !strcmp(field, expected);
    *field = 0;
    return same;
}

cp_status cp_record_parse(cp_arena *arena, char *line, cp_record *out)
{
    if (!passes_check(line))
        return cp_fail("the stream is damaged: a header line fails its checksum");
    const char *word = strsep(&line, "\t");
    fields all = {0};
    while (line)
        cp_words_add(arena, &all.field, strsep(&line, "\t"));

    *out = (cp_record){.kind = CP_OPENING};
    while (out->kind < CP_CLOSING && strcmp(word, words[out->kind]) != 0)
        out->kind++;
    if (out->kind == CP_OPENING && number_of(&all, "version", INT32_MAX) != CP_FORMAT_VERSION)
        return cp_fail("the stream has format version %.20s, and this cellpipe reads version %d",
                       text_of(&all, "version", "?"), CP_FORMAT_VERSION);
    if (out->kind == CP_BLOCK_START) {
        out->name = text_of(&all, "name", NULL);
        out->cells = number_of(&all, "cells", CP_MAX_CELLS);
        out->pooled = number_of(&all, "pooled", 1);
        all.faulty |= out->cells == 0;
    }
    if (out->kind == CP_PIECE)
        parse_piece(arena, &all, out);
    if (out->kind == CP_CLOSING)
        out->blocks = number_of(&all, "blocks", INT64_MAX);
    if (out->kind == CP_CLOSING || out->kind == CP_BLOCK_END)
        out->pieces = number_of(&all, "pieces", INT64_MAX);
    if (all.faulty || strcmp(word, words[out->kind]) != 0)
        return cp_fail("the stream has a malformed \"%.20s\" line", word);
    return CP_OK;
}
