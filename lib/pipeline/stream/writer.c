#include "stream/writer.h"

#include "base/limits.h"
#include "stream/record.h"
#include "stream/shared_file.h"

#include <string.h>

enum {
    LEAST_DISCARDED = 1 << 30, /* a smaller matrix may never have to reach the disk */
    IN_PIPES = 32 << 20,       /* far more than the pipes downstream can still refer to */
};

struct cp_writer {
    cp_arena *arena;
    cp_sink sink;
    cp_index *names; /* of the blocks so far */
    bool by_reference, opened, in_block;
    int64_t pieces; /* since the last block line, or the last block's end */
};

cp_writer *cp_writer_new(cp_arena *arena, int file, const char *name)
{
    cp_writer *writer = CP_NEW(arena, cp_writer, 1);
    *writer = (cp_writer){.arena = arena, .sink = {file, -1, name}, .names = cp_index_new(arena)};
    cp_widen_pipe(file);
    return writer;
}

void cp_writer_use_references(cp_writer *writer)
{
    writer->by_reference = true;
}

bool cp_writer_refers_to(const cp_writer *writer, const cp_payload *payload)
{
    return writer->by_reference && cp_shared_file_takes(payload->bytes);
}

static cp_status write_record(cp_writer *writer, const cp_record *record)
{
    cp_arena *scratch = cp_arena_new(writer->arena);
    const char *line = cp_record_format(scratch, record);
    CP_TRY(cp_sink_write(&writer->sink, line, (int64_t)strlen(line)));
    cp_arena_free(scratch);
    return CP_OK;
}

cp_status cp_writer_open(cp_writer *writer)
{
    if (writer->opened)
        return CP_OK;
    writer->opened = true;
    return write_record(writer, &(cp_record){.kind = CP_OPENING});
}

static cp_status start_block(cp_writer *writer, const cp_block *block)
{
    if (writer->in_block)
        return CP_OK;
    const int64_t blocks = cp_index_names(writer->names)->count;
    if (cp_index_add(writer->names, block->name) < blocks)
        return cp_fail("two batches are named \"%s\"", block->name);
    if (blocks == CP_MAX_BATCHES)
        return cp_fail("there are more than %d batches", CP_MAX_BATCHES);
    CP_TRY(cp_writer_open(writer));
    writer->in_block = true;
    return write_record(writer, &(cp_record){.kind = CP_BLOCK_START,
                                             .name = block->name,
                                             .cells = block->cells,
                                             .pooled = block->pooled});
}

static cp_status start_piece(cp_writer *writer, const cp_frame *frame, const cp_piece *piece)
{
    writer->pieces++;
    return write_record(writer, &(cp_record){.kind = CP_PIECE, .frame = frame, .piece = *piece});
}

cp_status cp_writer_pass(cp_writer *writer, const cp_block *block, const cp_frame *frame,
                         const cp_piece *piece, cp_sink **sink)
{
    CP_TRY(start_block(writer, block));
    *sink = &writer->sink;
    return start_piece(writer, frame, piece);
}

/* A payload reaches the shared file before the header that refers to it leaves. */
static cp_status write_piece(cp_writer *writer, const cp_frame *frame, cp_piece piece)
{
    const cp_payload own = piece.payload;
    cp_sink file;
    piece.payload.shared = cp_writer_refers_to(writer, &own);
    if (piece.payload.shared && !own.shared) {
        CP_TRY(cp_shared_file_reserve(&piece.payload, &file));
        CP_TRY(cp_sink_payload(&file, &own));
    }
    CP_TRY(start_piece(writer, frame, &piece));
    return piece.payload.shared ? CP_OK : cp_sink_payload(&writer->sink, &own);
}

cp_status cp_writer_pass_held(cp_writer *writer, const cp_block *block, const cp_frame *frame,
                              const cp_piece *piece)
{
    CP_TRY(start_block(writer, block));
    return write_piece(writer, frame, *piece);
}

/* Discards adjoining pieces from *kept on, up to `most` bytes, and returns how many that was. */
static int64_t discard_run(const cp_frame *frame, int64_t *kept, int64_t most)
{
    const cp_piece *first = frame->piece + *kept, *last = first;
    int64_t bytes = first->payload.bytes;
    while (cp_store_adjoins(&last->payload, &last[1].payload) &&
           bytes + last[1].payload.bytes <= most)
        bytes += (++last)->payload.bytes;
    cp_store_discard(&first->payload, &last->payload);
    *kept += last - first + 1;
    return bytes;
}

/* A large matrix gives up its room under TMPDIR as it goes, since the next stage needs as much. */
static cp_status write_frame(cp_writer *writer, const cp_frame *frame)
{
    int64_t bytes = 0;
    for (int64_t p = 0; p < frame->pieces; p++)
        bytes += frame->piece[p].payload.bytes;
    const bool large = bytes > LEAST_DISCARDED && cp_starts_with(frame->name, "X/");
    for (int64_t p = 0, kept = 0, behind = 0; p < frame->pieces; p++) {
        CP_TRY(write_piece(writer, frame, frame->piece[p]));
        behind += frame->piece[p].payload.bytes;
        while (large && behind - frame->piece[kept].payload.bytes > 2L * IN_PIPES)
            behind -= discard_run(frame, &kept, IN_PIPES);
    }
    return CP_OK;
}

static cp_status write_frames(cp_writer *writer, const cp_block *block)
{
    for (int64_t f = 0; f < block->frames; f++)
        if (!block->frame[f]->sent)
            CP_TRY(write_frame(writer, block->frame[f]));
    return CP_OK;
}

cp_status cp_writer_block(cp_writer *writer, const cp_block *block)
{
    if (block->cells > CP_MAX_CELLS)
        return cp_fail("there are more than %d cells in %s", CP_MAX_CELLS, cp_block_title(block));
    CP_TRY(cp_block_check(block));
    CP_TRY(start_block(writer, block));
    CP_TRY(write_frames(writer, block));
    CP_TRY(write_record(writer, &(cp_record){.kind = CP_BLOCK_END, .pieces = writer->pieces}));
    writer->in_block = false;
    writer->pieces = 0;
    return CP_OK;
}

cp_status cp_writer_finish(cp_writer *writer, const cp_block *common)
{
    const int64_t blocks = cp_index_names(writer->names)->count;
    if (!blocks)
        return cp_fail("no cells are left");
    CP_TRY(cp_block_check(common));
    CP_TRY(write_frames(writer, common));
    return write_record(
        writer, &(cp_record){.kind = CP_CLOSING, .blocks = blocks, .pieces = writer->pieces});
}
