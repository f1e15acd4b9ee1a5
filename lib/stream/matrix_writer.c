/* Cutting rows into the pieces of a sparse frame. See values.h. */
#include "stream/sparse.h"
#include "stream/values.h"

#include <string.h>

/* A piece ends with the row that brings its entries and rows to this many. Decoded, it then
 * fits in a core's own cache. */
enum { PIECE_SIZE = 1 << 17 };

struct cp_matrix_writer {
    cp_block *block;
    cp_frame *frame;
    cp_chunk waiting; /* rows that do not yet fill a piece */
};

cp_matrix_writer *cp_matrix_begin(cp_block *block, const char *name, int64_t cols)
{
    cp_arena *arena = cp_arena_new(block->arena);
    cp_matrix_writer *writer = CP_NEW(arena, cp_matrix_writer, 1);
    *writer = (cp_matrix_writer){
        block, cp_frame_new(block->arena, name, CP_SPARSE, 0, cols), {.arena = arena}};
    cp_chunk_reserve(&writer->waiting, 0, 0);
    writer->waiting.x.start[0] = 0;
    return writer;
}

static void hold(cp_chunk *waiting, const cp_sparse *run)
{
    cp_sparse *x = &waiting->x;
    const int64_t before = x->start[x->rows], first = run->start[0];
    const int64_t count = run->start[run->rows] - first;
    cp_chunk_reserve(waiting, x->rows + run->rows, before + count);
    if (count) {
        memcpy(x->index + before, run->index + first, (size_t)count * sizeof *x->index);
        memcpy(x->value + before, run->value + first, (size_t)count * sizeof *x->value);
    }
    for (int64_t r = 1; r <= run->rows; r++)
        x->start[++x->rows] = before + run->start[r] - first;
}

static void flush(cp_matrix_writer *writer)
{
    cp_sparse_encode(writer->block->arena, writer->frame, &writer->waiting.x);
    writer->waiting.x.rows = 0;
}

void cp_matrix_append(cp_matrix_writer *writer, const cp_sparse *rows)
{
    const cp_sparse *waiting = &writer->waiting.x;
    for (int64_t r = 0; r < rows->rows;) {
        cp_sparse run = {0, rows->cols, rows->start + r, rows->index, rows->value};
        int64_t size = waiting->rows + waiting->start[waiting->rows];
        for (; r < rows->rows && size < PIECE_SIZE; r++, run.rows++)
            size += 1 + rows->start[r + 1] - rows->start[r];
        if (size >= PIECE_SIZE && !waiting->rows) {
            cp_sparse_encode(writer->block->arena, writer->frame, &run);
            continue;
        }
        hold(&writer->waiting, &run);
        if (size >= PIECE_SIZE)
            flush(writer);
    }
}

static cp_frame *finish(cp_matrix_writer *writer)
{
    cp_frame *frame = writer->frame;
    if (writer->waiting.x.rows || !frame->pieces)
        flush(writer);
    frame->rows = cp_frame_filled(frame);
    cp_arena_free(writer->waiting.arena);
    return frame;
}

cp_frame *cp_matrix_end(cp_matrix_writer *writer)
{
    cp_block *block = writer->block;
    cp_frame *frame = finish(writer);
    cp_block_add(block, frame);
    return frame;
}

cp_frame *cp_put_sparse(cp_block *block, const char *name, const cp_sparse *matrix)
{
    cp_matrix_writer *writer = cp_matrix_begin(block, name, matrix->cols);
    cp_matrix_append(writer, matrix);
    return cp_matrix_end(writer);
}

static cp_status append_chunk(const cp_chunk *chunk, void *writer)
{
    cp_matrix_append(writer, &chunk->x);
    return CP_OK;
}

cp_status cp_encode_rows(cp_block *block, const char *name, const cp_rows *matrix, cp_frame **out)
{
    cp_matrix_writer *writer = cp_matrix_begin(block, name, matrix->cols);
    CP_TRY(cp_rows_scan(matrix, append_chunk, writer));
    *out = finish(writer);
    return CP_OK;
}

cp_status cp_put_rows(cp_block *block, const char *name, const cp_rows *matrix, cp_frame **out)
{
    CP_TRY(cp_encode_rows(block, name, matrix, out));
    cp_block_add(block, *out);
    return CP_OK;
}
