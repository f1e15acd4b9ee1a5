#include "stream/reader.h"

#include "base/limits.h"
#include "stream/record.h"
#include "stream/shared_file.h"

#include <string.h>

struct cp_reader {
    cp_arena *arena;
    const cp_route *route;
    cp_block *common;
    cp_stream_source *source;
    cp_index *names;  /* of the blocks so far */
    cp_arena *record; /* holds the current line's fields */
    bool started, in_segment;
    int64_t blocks, common_pieces; /* in this segment */
    cp_frame *frame;               /* whose pieces are arriving */
    const char *frame_name;        /* as it is in the input */
    cp_fate fate;
};

static cp_status damaged(const char *fault)
{
    return cp_fail("the stream is damaged: %s", fault);
}

cp_reader *cp_reader_new(cp_arena *arena, const cp_route *route, cp_block *common)
{
    cp_reader *reader = CP_NEW(arena, cp_reader, 1);
    *reader = (cp_reader){.arena = arena, .route = route, .common = common};
    reader->names = cp_index_new(arena);
    return reader;
}

void cp_reader_open(cp_reader *reader, int file)
{
    reader->source = cp_source_new(reader->arena, file);
    reader->started = false;
}

static bool frame_is_open(const cp_reader *reader)
{
    return reader->frame && cp_frame_filled(reader->frame) < reader->frame->rows;
}

static cp_status read_record(cp_reader *reader, cp_record *out)
{
    char *line;
    cp_arena_free(reader->record);
    reader->record = cp_arena_new(reader->arena);
    CP_TRY(cp_source_line(reader->source, CP_MAX_LINE, &line));
    CP_TRY(cp_record_parse(reader->record, line, out));
    if (!frame_is_open(reader))
        reader->frame = NULL;
    if (reader->frame && out->kind != CP_PIECE)
        return damaged("a frame lacks its last rows");
    return CP_OK;
}

static cp_status start_frame(cp_reader *reader, cp_block *block, const cp_record *first)
{
    cp_frame *frame = reader->frame = cp_frame_share(block->arena, first->frame);
    const bool repeated = cp_block_find(block, frame->name);
    reader->frame_name = frame->name;
    if (block->frames + block->dropped.count > 2 * (int64_t)CP_MAX_FRAMES)
        return damaged("a block has too many frames");
    if (block == reader->common) {
        cp_block_drop(block, frame->name);
        reader->fate = cp_words_find(&block->dropped, frame->name) < 0 ? CP_KEEP : CP_DROP;
    } else if (repeated) {
        return damaged("a block has two frames of one name");
    } else {
        const cp_route *route = reader->route;
        const double bytes = (double)first->piece.payload.bytes * (double)frame->rows /
                             (double)CP_MAX(1, first->piece.count);
        reader->fate = route ? route->decide(route->context, block, frame, bytes) : CP_KEEP;
    }
    frame->sent = reader->fate == CP_PASS || reader->fate == CP_SHARE;
    frame->unread |= reader->fate != CP_KEEP && reader->fate != CP_SHARE;
    if (reader->fate == CP_DROP)
        cp_words_add(block->arena, &block->dropped, frame->name);
    else
        cp_block_add(block, frame);
    return CP_OK;
}

static bool continues(const cp_reader *reader, const cp_record *record)
{
    const cp_frame *frame = reader->frame, *header = record->frame;
    return !strcmp(reader->frame_name, header->name) && frame->kind == header->kind &&
           frame->rows == header->rows && frame->cols == header->cols &&
           record->piece.first == cp_frame_filled(frame) &&
           (!frame->pieces || frame->kind == CP_SPARSE || frame->type == record->piece.type);
}

/* Unless `onward` is NULL, the bytes go there too. */
static cp_status keep_payload(cp_reader *reader, cp_block *block, cp_payload *payload,
                              cp_sink *onward)
{
    if (cp_source_lend(reader->source, payload)) {
        CP_TRY(cp_source_skip(reader->source, payload->bytes));
    } else {
        CP_TRY(cp_store_reserve(block->arena, payload->bytes, payload));
        if (payload->memory)
            return cp_source_read(reader->source, payload->memory, payload->bytes, onward);
        cp_sink file = {payload->file, payload->offset, NULL};
        CP_TRY(cp_source_send(reader->source, &file, payload->bytes));
    }
    return onward ? cp_sink_payload(onward, payload) : CP_OK;
}

/* For a payload that follows its header. */
static cp_status receive_payload(cp_reader *reader, cp_block *block, cp_piece *piece)
{
    cp_sink *onward = NULL;
    if (reader->frame->sent)
        CP_TRY(cp_writer_pass(reader->route->writer, block, reader->frame, piece, &onward));
    if (reader->fate == CP_KEEP || reader->fate == CP_SHARE)
        return keep_payload(reader, block, &piece->payload, onward);
    return onward ? cp_source_send(reader->source, onward, piece->payload.bytes)
                  : cp_source_skip(reader->source, piece->payload.bytes);
}

/* For one that is in the shared file, or is to be. */
static cp_status receive_reference(cp_reader *reader, const cp_block *block, cp_piece *piece)
{
    cp_sink file;
    if (piece->payload.shared) {
        CP_TRY(cp_shared_file_find(&piece->payload));
    } else {
        CP_TRY(cp_shared_file_reserve(&piece->payload, &file));
        CP_TRY(cp_source_send(reader->source, &file, piece->payload.bytes));
    }
    return reader->frame->sent
               ? cp_writer_pass_held(reader->route->writer, block, reader->frame, piece)
               : CP_OK;
}

static cp_status read_piece(cp_reader *reader, cp_block *block, const cp_record *record)
{
    if (!reader->frame)
        CP_TRY(start_frame(reader, block, record));
    if (!continues(reader, record))
        return damaged("the pieces of a frame do not follow each other");
    cp_piece piece = record->piece;
    const bool by_reference =
        piece.payload.shared ||
        (reader->frame->sent && cp_writer_refers_to(reader->route->writer, &piece.payload));
    CP_TRY(by_reference ? receive_reference(reader, block, &piece)
                        : receive_payload(reader, block, &piece));
    cp_frame_append(block->arena, reader->frame, &piece);
    return CP_OK;
}

static cp_status read_block(cp_reader *reader, const cp_record *start, cp_block **out)
{
    const int64_t before = cp_index_names(reader->names)->count;
    if (cp_index_add(reader->names, start->name) < before)
        return cp_fail("two batches are named \"%s\": load one of them as NAME=PATH", start->name);
    if (before == CP_MAX_BATCHES)
        return cp_fail("there are more than %d batches", CP_MAX_BATCHES);
    cp_block *block = cp_block_new(reader->arena, start->name, start->cells);
    block->pooled = start->pooled;

    cp_record record;
    int64_t pieces = 0;
    for (;; pieces++) {
        CP_TRY(read_record(reader, &record));
        if (record.kind != CP_PIECE)
            break;
        CP_TRY(read_piece(reader, block, &record));
    }
    if (record.kind != CP_BLOCK_END || record.pieces != pieces)
        return damaged("a block is incomplete");
    CP_TRY(cp_block_check(block));
    reader->blocks++;
    *out = block;
    return CP_OK;
}

/* Leaves reader->in_segment false at a clean end of the file. */
static cp_status start_segment(cp_reader *reader)
{
    const int64_t length = sizeof CP_MAGIC - 1;
    const char *bytes;
    int64_t count;
    CP_TRY(cp_source_peek(reader->source, length, &bytes, &count));
    if (!count && !reader->started)
        return cp_fail("the input is empty: it needs a stream from load, or " CP_EARLIER_FAILURE);
    if (!count)
        return CP_OK;
    if (memcmp(bytes, CP_MAGIC, (size_t)CP_MIN(count, length)) != 0)
        return reader->started ? damaged("something else follows its end")
                               : cp_fail("the input is not a cellpipe stream: read it with load");
    cp_record opening;
    CP_TRY(read_record(reader, &opening));
    reader->started = reader->in_segment = true;
    reader->blocks = reader->common_pieces = 0;
    return CP_OK;
}

cp_status cp_reader_next(cp_reader *reader, cp_block **out)
{
    *out = NULL;
    for (;;) {
        if (!reader->in_segment)
            CP_TRY(start_segment(reader));
        if (!reader->in_segment)
            return cp_block_check(reader->common);
        cp_record record;
        CP_TRY(read_record(reader, &record));
        if (record.kind == CP_BLOCK_START && !reader->common_pieces)
            return read_block(reader, &record, out);
        if (record.kind == CP_PIECE) {
            CP_TRY(read_piece(reader, reader->common, &record));
            reader->common_pieces++;
        } else if (record.kind == CP_CLOSING && record.blocks == reader->blocks && record.blocks &&
                   record.pieces == reader->common_pieces) {
            reader->in_segment = false;
        } else {
            return damaged("a segment is incomplete");
        }
    }
}
