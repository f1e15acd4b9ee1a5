/* A few short rows against many points that stand side by side as columns. At these sizes BLAS
 * spends much of its time repacking its operands, which here are ready as they are. */
#ifndef CP_LINALG_ACROSS_H
#define CP_LINALG_ACROSS_H

#include "linalg/matrix.h"

/* Rows are taken CP_STRIP at a time. The number of columns is a multiple of CP_SPAN. */
enum { CP_STRIP = 6, CP_SPAN = 16 };

CP_INLINE int64_t cp_whole_spans(int64_t count)
{
    return (count + CP_SPAN - 1) / CP_SPAN * CP_SPAN;
}

/* The points as columns, padded with zeros. Only the arena can free them. */
cp_dense cp_as_columns(cp_arena *arena, const cp_dense *points);

/* Both fill `out` with a value for each row and column. Only the first rows->cols rows of
 * `columns` count. */
void cp_products_across(const cp_dense *rows, const cp_dense *columns, float *out);
void cp_squared_distances_across(const cp_dense *rows, const cp_dense *columns, float *out);

#endif
