/* Cutting rows into the pieces of a sparse frame. See values.h. */
#include "stream/sparse.h"
#include "stream/values.h"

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

static void add_pieces(const cp_matrix_writer *writer, const cp_sparse *run, int64_t count)
{
    cp_arena *arena = writer->block->arena;
    cp_piece *piece = CP_RAW(arena, cp_piece, count);
#pragma omp parallel for schedule(dynamic) if (count > 2)
    for (int64_t p = 0; p < count; p++)
        piece[p] = cp_sparse_encode(arena, writer->frame->cols, &run[p]);
    for (int64_t p = 0; p < count; p++)
        cp_frame_append(arena, writer->frame, &piece[p]);
    cp_release(piece);
}

static void flush(cp_matrix_writer *writer)
{
    add_pieces(writer, &writer->waiting.x, 1);
    writer->waiting.x.rows = 0;
}

void cp_matrix_append(cp_matrix_writer *writer, const cp_sparse *rows)
{
    const cp_sparse *waiting = &writer->waiting.x;
    cp_sparse *whole = NULL; /* the runs that fill a piece by themselves */
    int64_t wholes = 0, capacity = 0;
    for (int64_t r = 0; r < rows->rows;) {
        cp_sparse run = cp_sparse_range(rows, r, 0);
        int64_t size = waiting->rows + waiting->start[waiting->rows];
        for (; r < rows->rows && size < PIECE_SIZE; r++, run.rows++)
            size += 1 + rows->start[r + 1] - rows->start[r];
        if (size >= PIECE_SIZE && !waiting->rows) {
            whole = cp_reserve(writer->waiting.arena, whole, &capacity, wholes + 1, sizeof run);
            whole[wholes++] = run;
            continue;
        }
        cp_chunk_append(&writer->waiting, &run);
        if (size >= PIECE_SIZE)
            flush(writer);
    }
    if (wholes)
        add_pieces(writer, whole, wholes);
    cp_release(whole);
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
