/* Passes over a matrix in chunks. */
#include "linalg/rows.h"

#include "base/log.h"

#include <omp.h>
#include <stdatomic.h>
#include <string.h>

/* A sum is made in at most this many runs of chunks, whatever the number of threads. */
enum { LANES = 16, LEAST_CHUNKS_IN_LANE = 2 };

void cp_chunk_reserve(cp_chunk *chunk, int64_t rows, int64_t entries)
{
    cp_sparse *x = &chunk->x;
    x->start = cp_reserve(chunk->arena, x->start, &chunk->row_capacity, rows + 1, sizeof(int64_t));
    if (x->index && entries <= chunk->entry_capacity)
        return;
    chunk->entry_capacity = entries + entries / 8;
    x->index = cp_resize(chunk->arena, x->index, chunk->entry_capacity, sizeof(int32_t));
    x->value = cp_resize(chunk->arena, x->value, chunk->entry_capacity, sizeof(float));
}

/* Reads one chunk unless the pass has already failed. */
static bool fetch(const cp_rows *matrix, int64_t number, cp_chunk *chunk, atomic_bool *failed)
{
    if (!*failed && matrix->read(matrix, number, chunk) != CP_OK)
        *failed = true;
    return !*failed;
}

cp_status cp_rows_each(const cp_rows *matrix, void (*visit)(const cp_chunk *chunk, void *context),
                       void *context)
{
    atomic_bool failed = false;
#pragma omp parallel if (matrix->chunks > 1)
    {
        cp_chunk chunk = {.arena = cp_arena_new(NULL)};
#pragma omp for schedule(dynamic) nowait
        for (int64_t c = 0; c < matrix->chunks; c++)
            if (fetch(matrix, c, &chunk, &failed))
                visit(&chunk, context);
        cp_arena_free(chunk.arena);
    }
    return failed ? CP_FAILED : CP_OK;
}

cp_status cp_rows_scan(const cp_rows *matrix,
                       cp_status (*visit)(const cp_chunk *chunk, void *context), void *context)
{
    atomic_bool failed = false;
#pragma omp parallel if (matrix->chunks > 1)
    {
        cp_chunk chunk = {.arena = cp_arena_new(NULL)};
#pragma omp for schedule(dynamic) ordered nowait
        for (int64_t c = 0; c < matrix->chunks; c++) {
            fetch(matrix, c, &chunk, &failed);
#pragma omp ordered
            {
                if (!failed && visit(&chunk, context) != CP_OK)
                    failed = true;
                cp_progress("reading the matrix", c + 1, matrix->chunks);
            }
        }
        cp_arena_free(chunk.arena);
    }
    return failed ? CP_FAILED : CP_OK;
}

double *cp_new_sums(cp_arena *arena, int64_t width)
{
    return cp_make_ready(cp_alloc_aligned(arena, width, sizeof(double)),
                         width * (int64_t)sizeof(double));
}

cp_status cp_rows_sum(const cp_rows *matrix,
                      void (*add)(const cp_chunk *chunk, const void *context, double *sums),
                      const void *context, double *sums, int64_t width)
{
    /* Each lane costs a pass over the sums, so wide sums get longer lanes. */
    const int64_t chunks = matrix->chunks, least = LEAST_CHUNKS_IN_LANE + width / 65536;
    const int64_t lanes = CP_MAX(1, CP_MIN(LANES, chunks / least));
    atomic_bool failed = false;
#pragma omp parallel if (lanes > 1)
    {
        cp_chunk chunk = {.arena = cp_arena_new(NULL)};
        double *own = NULL;
#pragma omp for schedule(dynamic) ordered nowait
        for (int64_t lane = 0; lane < lanes; lane++) {
            /* No other lane adds to the sums until the first has finished. */
            if (lane > 0 && !own)
                own = cp_new_sums(chunk.arena, width);
            for (int64_t c = lane * chunks / lanes; c < (lane + 1) * chunks / lanes; c++)
                if (fetch(matrix, c, &chunk, &failed))
                    add(&chunk, context, lane > 0 ? own : sums);
#pragma omp ordered
            {
                for (int64_t i = 0; lane > 0 && i < width; i++) {
                    sums[i] += own[i];
                    own[i] = 0;
                }
                cp_progress("reading the matrix", lane + 1, lanes);
            }
        }
        cp_arena_free(chunk.arena);
    }
    return failed ? CP_FAILED : CP_OK;
}

void cp_chunk_append(cp_chunk *chunk, const cp_sparse *rows)
{
    cp_sparse *x = &chunk->x;
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): only a chunk that was read comes here */
    const int64_t first = rows->start[0], count = rows->start[rows->rows] - first;
    const int64_t before = x->rows ? x->start[x->rows] : 0;
    cp_chunk_reserve(chunk, x->rows + rows->rows, before + count);
    if (count) {
        memcpy(x->index + before, rows->index + first, (size_t)count * sizeof *x->index);
        memcpy(x->value + before, rows->value + first, (size_t)count * sizeof *x->value);
    }
    for (int64_t r = 0; r <= rows->rows; r++)
        x->start[x->rows + r] = before + rows->start[r] - first;
    x->rows += rows->rows;
}

static cp_status append(const cp_chunk *chunk, void *whole)
{
    cp_chunk_append(whole, &chunk->x);
    return CP_OK;
}

cp_status cp_rows_gather(cp_arena *arena, const cp_rows *matrix, cp_sparse *out)
{
    cp_chunk whole = {.x = {.cols = matrix->cols}, .arena = arena};
    cp_chunk_reserve(&whole, matrix->rows, 0);
    whole.x.start[0] = 0;
    CP_TRY(cp_rows_scan(matrix, append, &whole));
    *out = whole.x;
    return CP_OK;
}

/* A chunk is small enough for malloc to use its memory again, where a whole batch would be mapped
 * and cleared afresh. */
cp_status cp_rows_hold(cp_arena *arena, const cp_rows *matrix, cp_runs *out)
{
    const int64_t chunks = matrix->chunks;
    *out = (cp_runs){matrix->rows, matrix->cols, chunks, CP_NEW(arena, cp_sparse, chunks),
                     CP_NEW(arena, int64_t, chunks)};
    atomic_bool failed = false;
#pragma omp parallel if (chunks > 1)
    {
        cp_chunk chunk = {.arena = cp_arena_new(arena)};
#pragma omp for schedule(dynamic) nowait
        for (int64_t c = 0; c < chunks; c++) {
            if (!fetch(matrix, c, &chunk, &failed))
                continue;
            const cp_sparse *x = &chunk.x;
            /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the chunk has been read */
            const int64_t entries = x->start[x->rows];
            out->first[c] = chunk.first;
            out->run[c] =
                (cp_sparse){x->rows, matrix->cols, CP_COPY(arena, int64_t, x->start, x->rows + 1),
                            CP_COPY(arena, int32_t, x->index, entries),
                            CP_COPY(arena, float, x->value, entries)};
            cp_progress("reading the matrix", c + 1, chunks);
        }
        cp_arena_free(chunk.arena);
    }
    return failed ? CP_FAILED : CP_OK;
}
