#include "stream/sparse.h"

#include "base/limits.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* The arrays of a payload are packed, so their elements are moved with memcpy. */
#define UNPACK(stored, wanted, bytes, out, count)                                                  \
    for (int64_t i = 0; i < (count); i++) {                                                        \
        stored element;                                                                            \
        memcpy(&element, (bytes) + i * (int64_t)sizeof element, sizeof element);                   \
        (out)[i] = (wanted)element;                                                                \
    }

#define PACK(stored, in, bytes, count)                                                             \
    for (int64_t i = 0; i < (count); i++) {                                                        \
        const stored element = (stored)(int32_t)(in)[i];                                           \
        memcpy((bytes) + i * (int64_t)sizeof element, &element, sizeof element);                   \
    }

int64_t cp_sparse_entries(const cp_piece *piece)
{
    const int64_t rest = piece->payload.bytes - 4 * piece->count;
    const int64_t each = cp_type_size(piece->index) + cp_type_size(piece->type);
    return rest >= 0 && rest % each == 0 ? rest / each : -1;
}

CP_VECTORISED static void unpack_indices(cp_type type, const unsigned char *restrict bytes,
                                         int32_t *restrict out, int64_t count)
{
    if (type == CP_U8) {
        UNPACK(uint8_t, int32_t, bytes, out, count)
    } else if (type == CP_U16) {
        UNPACK(uint16_t, int32_t, bytes, out, count)
    } else {
        memcpy(out, bytes, (size_t)count * sizeof *out);
    }
}

/* False if a value is not finite. */
CP_VECTORISED static bool unpack_values(cp_type type, const unsigned char *restrict bytes,
                                        float *restrict out, int64_t count)
{
    int faults = 0;
    if (type == CP_U8) {
        UNPACK(uint8_t, float, bytes, out, count)
    } else if (type == CP_U16) {
        UNPACK(uint16_t, float, bytes, out, count)
    } else if (type == CP_U32) {
        UNPACK(uint32_t, float, bytes, out, count)
    } else {
        memcpy(out, bytes, (size_t)count * sizeof *out);
        for (int64_t i = 0; i < count; i++)
            faults |= !(fabsf(out[i]) <= FLT_MAX);
    }
    return !faults;
}

/* Indices rise within each row if the only places where they do not are the starts of rows. */
CP_VECTORISED static bool indices_are_sound(const cp_sparse *x)
{
    const int32_t *index = x->index;
    const int64_t entries = x->start[x->rows];
    int32_t falls = 0;
    for (int64_t e = 1; e < entries; e++)
        falls += index[e] <= index[e - 1];
    for (int64_t r = 0; r < x->rows; r++) {
        const int64_t first = x->start[r], end = x->start[r + 1];
        if (first == end)
            continue;
        if (index[first] < 0 || index[end - 1] >= x->cols)
            return false;
        falls -= first > 0 && index[first] <= index[first - 1];
    }
    return falls == 0;
}

static bool unpack(const cp_piece *piece, const unsigned char *bytes, int64_t entries, cp_sparse *x)
{
    x->start[0] = 0;
    UNPACK(uint32_t, int64_t, bytes, x->start + 1, x->rows)
    for (int64_t r = 0; r < x->rows; r++)
        x->start[r + 1] += x->start[r];
    bytes += 4 * x->rows;
    unpack_indices(piece->index, bytes, x->index, entries);
    bytes += entries * cp_type_size(piece->index);
    return x->start[x->rows] == entries && indices_are_sound(x) &&
           unpack_values(piece->type, bytes, x->value, entries);
}

/* `x` has the room and the shape; `buffers` lends room for the bytes. */
static cp_status decode(const cp_frame *frame, const cp_piece *piece, cp_chunk *buffers,
                        cp_sparse *x)
{
    const unsigned char *bytes;
    CP_TRY(cp_piece_bytes(frame, piece, buffers->arena, &buffers->bytes, &buffers->byte_capacity,
                          &bytes));
    if (!unpack(piece, bytes, cp_sparse_entries(piece), x))
        return cp_fail("the stream is damaged: frame %s is malformed", frame->name);
    return CP_OK;
}

static cp_status read_piece(const cp_rows *self, int64_t number, cp_chunk *chunk)
{
    const cp_frame *frame = self->state;
    const cp_piece *piece = &frame->piece[number];
    cp_chunk_reserve(chunk, piece->count, cp_sparse_entries(piece));
    chunk->first = piece->first;
    chunk->x.rows = piece->count;
    chunk->x.cols = frame->cols;
    return decode(frame, piece, chunk, &chunk->x);
}

const cp_rows *cp_sparse_decode(cp_arena *arena, const cp_frame *frame)
{
    const cp_rows rows = {frame->rows, frame->cols, frame->pieces, read_piece, frame};
    return CP_COPY(arena, cp_rows, &rows, 1);
}

/* Each piece's place is known from the sizes. A thread takes adjoining pieces, so that no two wait
 * for the same fresh page. */
cp_status cp_sparse_decode_all(cp_arena *arena, const cp_frame *frame, cp_sparse *out)
{
    int64_t *before = CP_NEW(arena, int64_t, frame->pieces + 1);
    for (int64_t p = 0; p < frame->pieces; p++)
        before[p + 1] = before[p] + cp_sparse_entries(&frame->piece[p]);
    *out = cp_sparse_new(arena, frame->rows, frame->cols, before[frame->pieces]);
    bool failed = false;
#pragma omp parallel reduction(| : failed) if (frame->pieces > 2)
    {
        cp_chunk chunk = {.arena = cp_arena_new(arena)};
#pragma omp for schedule(static) nowait
        for (int64_t p = 0; p < frame->pieces; p++) {
            const cp_piece *piece = &frame->piece[p];
            cp_chunk_reserve(&chunk, piece->count, 0);
            cp_sparse x = {piece->count, frame->cols, chunk.x.start, out->index + before[p],
                           out->value + before[p]};
            failed = failed || decode(frame, piece, &chunk, &x) != CP_OK;
            for (int64_t r = 1; !failed && r <= x.rows; r++)
                out->start[piece->first + r] = before[p] + x.start[r];
        }
        cp_arena_free(chunk.arena);
    }
    return failed ? CP_FAILED : CP_OK;
}

cp_status cp_sparse_row_entries(cp_arena *arena, const cp_frame *frame, int32_t **out)
{
    *out = CP_RAW(arena, int32_t, frame->rows);
    cp_chunk room = {.arena = arena};
    for (const cp_piece *piece = frame->piece; piece < frame->piece + frame->pieces; piece++) {
        const unsigned char *bytes;
        CP_TRY(cp_piece_bytes(frame, piece, arena, &room.bytes, &room.byte_capacity, &bytes));
        UNPACK(uint32_t, int32_t, bytes, *out + piece->first, piece->count)
    }
    cp_release(room.bytes);
    return CP_OK;
}

CP_VECTORISED static cp_type type_of_values(const float *value, int64_t count)
{
    /* Taken as unsigned integers, negative floats and NaN lie above every count. Bounding those
     * integers vectorises; bounding the floats does not. */
    uint32_t limit;
    memcpy(&limit, &(float){CP_MAX_COUNT}, sizeof limit);
    int32_t bits = 0, inexact = 0;
    for (int64_t i = 0; i < count; i++) {
        uint32_t word;
        float bounded;
        memcpy(&word, &value[i], sizeof word);
        word = CP_MIN(word, limit);
        memcpy(&bounded, &word, sizeof bounded);
        const int32_t whole = (int32_t)bounded;
        bits |= whole;
        inexact |= (float)whole != value[i];
    }
    return inexact ? CP_F32 : cp_narrowest_type(0, bits);
}

CP_VECTORISED static void pack_entries(const cp_piece *piece, const int32_t *restrict index,
                                       const float *restrict value, int64_t count,
                                       unsigned char *restrict bytes)
{
    if (piece->index == CP_U8) {
        PACK(uint8_t, index, bytes, count)
    } else if (piece->index == CP_U16) {
        PACK(uint16_t, index, bytes, count)
    } else {
        PACK(uint32_t, index, bytes, count)
    }
    bytes += count * cp_type_size(piece->index);
    if (piece->type == CP_U8) {
        PACK(uint8_t, value, bytes, count)
    } else if (piece->type == CP_U16) {
        PACK(uint16_t, value, bytes, count)
    } else if (piece->type == CP_U32) {
        PACK(uint32_t, value, bytes, count)
    } else {
        memcpy(bytes, value, (size_t)count * sizeof *value);
    }
}

cp_piece cp_sparse_encode(cp_arena *arena, int64_t cols, const cp_sparse *rows)
{
    const int64_t first = rows->start[0], entries = rows->start[rows->rows] - first;
    const cp_piece piece = {.count = rows->rows,
                            .index = cp_narrowest_type(0, cols - 1),
                            .type = entries ? type_of_values(rows->value + first, entries) : CP_U8};
    const int64_t size =
        4 * rows->rows + entries * (cp_type_size(piece.index) + cp_type_size(piece.type));
    uint32_t *lengths = CP_RAW(arena, uint32_t, size / 4 + 1);
    for (int64_t r = 0; r < rows->rows; r++)
        lengths[r] = (uint32_t)(rows->start[r + 1] - rows->start[r]);
    if (entries)
        pack_entries(&piece, rows->index + first, rows->value + first, entries,
                     (unsigned char *)(lengths + rows->rows));
    const cp_piece stored = cp_piece_store(arena, piece, lengths, size);
    cp_release(lengths);
    return stored;
}
