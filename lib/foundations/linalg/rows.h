/* A sparse matrix that need not fit in memory: a sequence of row chunks that can be read any
 * number of times, from any thread. Views select or transform chunks as they are read. */
#ifndef CP_LINALG_ROWS_H
#define CP_LINALG_ROWS_H

#include "base/status.h"
#include "linalg/matrix.h"

#include <stdbool.h>

/* One thread's buffer. Start from {.arena = ...}. */
typedef struct {
    cp_sparse x;   /* the rows read; x.start[0] is 0 */
    int64_t first; /* the number of x's first row in the whole matrix */
    cp_arena *arena;
    int64_t row_capacity, entry_capacity, byte_capacity;
    unsigned char *bytes; /* for the source's own use */
} cp_chunk;

typedef struct cp_rows cp_rows;
struct cp_rows {
    int64_t rows, cols, chunks;
    cp_status (*read)(const cp_rows *self, int64_t number, cp_chunk *chunk);
    const void *state;
};

/* For sources and views: makes room in chunk->x, keeping its contents. */
void cp_chunk_reserve(cp_chunk *chunk, int64_t rows, int64_t entries);

/* Copies rows to the end of chunk->x. */
void cp_chunk_append(cp_chunk *chunk, const cp_sparse *rows);

/* A matrix in memory, as runs of rows that need not adjoin. */
typedef struct {
    int64_t rows, cols, count;
    cp_sparse *run;
    int64_t *first; /* row of each run */
} cp_runs;

/* A matrix that is already in memory. It is not copied. */
const cp_rows *cp_rows_of_runs(cp_arena *arena, const cp_runs *runs);
const cp_rows *cp_rows_of(cp_arena *arena, const cp_sparse *matrix);
/* Column c becomes column target[c], or is left out if that is negative. */
const cp_rows *cp_rows_map_columns(cp_arena *arena, const cp_rows *source, const int32_t *target,
                                   int64_t cols);
/* Only the flagged columns, or rows, in their old order. */
const cp_rows *cp_rows_keep_columns(cp_arena *arena, const cp_rows *source, const bool *keep);
const cp_rows *cp_rows_keep_rows(cp_arena *arena, const cp_rows *source, const bool *keep);
/* Lets `edit` rewrite each chunk in place as it is read. */
const cp_rows *cp_rows_edit(cp_arena *arena, const cp_rows *source,
                            void (*edit)(cp_chunk *chunk, const void *context),
                            const void *context);

/* Visits the chunks on all threads, in no fixed order. */
cp_status cp_rows_each(const cp_rows *matrix, void (*visit)(const cp_chunk *chunk, void *context),
                       void *context);
/* Visits the chunks one at a time and in order, while other threads read ahead. */
cp_status cp_rows_scan(const cp_rows *matrix,
                       cp_status (*visit)(const cp_chunk *chunk, void *context), void *context);
/* Adds into sums[0 .. width) what `add` accumulates from each chunk. It uses all threads, and
 * the order of the additions depends on the matrix alone. */
cp_status cp_rows_sum(const cp_rows *matrix,
                      void (*add)(const cp_chunk *chunk, const void *context, double *sums),
                      const void *context, double *sums, int64_t width);
/* Zeroed room for such sums, when they are many. Only its arena can free it. */
double *cp_new_sums(cp_arena *arena, int64_t width);
/* The whole matrix in memory. The first has a run for each chunk, and uses the threads best. */
cp_status cp_rows_hold(cp_arena *arena, const cp_rows *matrix, cp_runs *out);
cp_status cp_rows_gather(cp_arena *arena, const cp_rows *matrix, cp_sparse *out);

#endif
