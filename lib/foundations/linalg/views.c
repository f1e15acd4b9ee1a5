/* The views of rows.h: matrices in chunks that are derived from others. */
#include "linalg/rows.h"

#include <string.h>

enum { CHUNK_ENTRIES = 1 << 17 };

static cp_status read_run(const cp_rows *self, int64_t number, cp_chunk *chunk)
{
    const cp_runs *runs = self->state;
    chunk->first = runs->first[number];
    chunk->x.rows = 0;
    chunk->x.cols = self->cols;
    cp_chunk_append(chunk, &runs->run[number]);
    return CP_OK;
}

const cp_rows *cp_rows_of_runs(cp_arena *arena, const cp_runs *runs)
{
    const cp_rows rows = {runs->rows, runs->cols, runs->count, read_run,
                          CP_COPY(arena, cp_runs, runs, 1)};
    return CP_COPY(arena, cp_rows, &rows, 1);
}

const cp_rows *cp_rows_of(cp_arena *arena, const cp_sparse *matrix)
{
    const int64_t most = (matrix->start[matrix->rows] - matrix->start[0]) / CHUNK_ENTRIES + 1;
    cp_runs runs = {matrix->rows, matrix->cols, 0, CP_NEW(arena, cp_sparse, most),
                    CP_NEW(arena, int64_t, most)};
    for (int64_t r = 1, first = 0; r <= matrix->rows; r++)
        if (r == matrix->rows || matrix->start[r] - matrix->start[first] >= CHUNK_ENTRIES) {
            runs.first[runs.count] = first;
            runs.run[runs.count++] = cp_sparse_range(matrix, first, r - first);
            first = r;
        }
    return cp_rows_of_runs(arena, &runs);
}

typedef struct {
    cp_rows rows;
    const cp_rows *source;
    void (*edit)(cp_chunk *chunk, const void *context);
    const void *context;
} view;

static cp_status read_view(const cp_rows *self, int64_t number, cp_chunk *chunk)
{
    const view *edited = self->state;
    CP_TRY(edited->source->read(edited->source, number, chunk));
    edited->edit(chunk, edited->context);
    chunk->x.cols = self->cols;
    return CP_OK;
}

static cp_rows *new_view(cp_arena *arena, const cp_rows *source,
                         void (*edit)(cp_chunk *, const void *), const void *context)
{
    view *edited = CP_NEW(arena, view, 1);
    *edited = (view){
        {source->rows, source->cols, source->chunks, read_view, edited}, source, edit, context};
    return &edited->rows;
}

const cp_rows *cp_rows_edit(cp_arena *arena, const cp_rows *source,
                            void (*edit)(cp_chunk *chunk, const void *context), const void *context)
{
    return new_view(arena, source, edit, context);
}

typedef struct {
    int32_t *target;
    bool *wanted;
} column_map;

/* The wanted entries of a stretch are listed first, without a branch, and then only they move. */
static void map_columns(cp_chunk *chunk, const void *context)
{
    enum { STRETCH = 1024 };
    const column_map *map = context;
    const bool *wanted = map->wanted;
    int32_t *index = chunk->x.index;
    float *value = chunk->x.value;
    int64_t *start = chunk->x.start, e = 0, kept = 0;
    for (int64_t r = 0; r < chunk->x.rows; r++) {
        while (e < start[r + 1]) {
            int64_t listed[STRETCH], count = 0;
            const int64_t end = CP_MIN(e + STRETCH, start[r + 1]);
#pragma GCC unroll 8
            for (; e < end; e++) {
                listed[count] = e;
                count += wanted[index[e]];
            }
            for (int64_t i = 0; i < count; i++, kept++) {
                /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.ArraySubscript): up to count */
                index[kept] = map->target[index[listed[i]]];
                value[kept] = value[listed[i]];
            }
        }
        start[r + 1] = kept;
    }
}

static void map_and_sort_columns(cp_chunk *chunk, const void *map)
{
    map_columns(chunk, map);
    cp_sparse_tidy(&chunk->x);
}

const cp_rows *cp_rows_map_columns(cp_arena *arena, const cp_rows *source, const int32_t *target,
                                   int64_t cols)
{
    bool rising = true, same = cols == source->cols;
    for (int64_t c = 0, last = -1; c < source->cols; c++) {
        rising &= target[c] < 0 || target[c] > last;
        same &= target[c] == c;
        last = CP_MAX(last, target[c]);
    }
    if (same)
        return source;
    const column_map map = {CP_COPY(arena, int32_t, target, source->cols),
                            CP_RAW(arena, bool, source->cols)};
    for (int64_t c = 0; c < source->cols; c++)
        map.wanted[c] = target[c] >= 0;
    cp_rows *rows = new_view(arena, source, rising ? map_columns : map_and_sort_columns,
                             CP_COPY(arena, column_map, &map, 1));
    rows->cols = cols;
    return rows;
}

const cp_rows *cp_rows_keep_columns(cp_arena *arena, const cp_rows *source, const bool *keep)
{
    int32_t *target = CP_RAW(arena, int32_t, source->cols), cols = 0;
    for (int64_t c = 0; c < source->cols; c++)
        target[c] = keep[c] ? cols++ : -1;
    const cp_rows *rows = cp_rows_map_columns(arena, source, target, cols);
    cp_release(target);
    return rows;
}

/* before[r] counts the kept rows above row r. */
static void keep_rows(cp_chunk *chunk, const void *context)
{
    const int32_t *before = (const int32_t *)context + chunk->first;
    cp_sparse *x = &chunk->x;
    int64_t kept = 0, from = 0;
    for (int64_t r = 0; r < x->rows; r++) {
        const int64_t to = x->start[kept], count = x->start[r + 1] - from;
        if (before[r + 1] > before[r]) {
            memmove(x->index + to, x->index + from, (size_t)count * sizeof *x->index);
            memmove(x->value + to, x->value + from, (size_t)count * sizeof *x->value);
            x->start[++kept] = to + count;
        }
        from += count;
    }
    x->rows = kept;
    chunk->first = before[0];
}

const cp_rows *cp_rows_keep_rows(cp_arena *arena, const cp_rows *source, const bool *keep)
{
    int32_t *before = CP_NEW(arena, int32_t, source->rows + 1);
    for (int64_t r = 0; r < source->rows; r++)
        before[r + 1] = before[r] + keep[r];
    cp_rows *rows = new_view(arena, source, keep_rows, before);
    rows->rows = before[source->rows];
    return rows;
}
