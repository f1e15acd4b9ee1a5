/* Reading frames into arrays, and writing arrays as frames.
 *
 * A getter converts from any stored type that makes sense, puts its result in block->scratch,
 * and records the frame as a source of whatever the filter makes. A putter copies its data, and
 * returns the new frame so that the caller may set its role. A missing number is NaN; missing
 * text is "". If the store cannot take a frame, the failure surfaces when it is read or written. */
#ifndef CP_STREAM_VALUES_H
#define CP_STREAM_VALUES_H

#include "linalg/rows.h"
#include "stream/array.h"
#include "stream/block.h"

/* A dense or string frame in the type in which it is stored. */
cp_status cp_get_array(cp_block *block, const char *name, cp_array *out);
/* Each gives rows * cols values. cp_get_ints and cp_get_flags refuse missing ones. */
cp_status cp_get_doubles(cp_block *block, const char *name, double **out);
cp_status cp_get_ints(cp_block *block, const char *name, int32_t **out);
cp_status cp_get_flags(cp_block *block, const char *name, bool **out);
cp_status cp_get_dense(cp_block *block, const char *name, cp_dense *out);
/* Any single column: numbers are printed, and flags are "true" or "false". */
cp_status cp_get_text(cp_block *block, const char *name, const char ***out);
/* Any single column, as groups in the order of its categories, or else in natural order. No group
 * is empty. */
cp_status cp_get_labels(cp_block *block, const char *name, cp_labels *out);
/* The categories of a cell column; none if it has no order of its own, or is absent. */
cp_categories cp_get_categories(const cp_block *block, const char *column);
/* Text as groups: first those in `order` that occur, then the others. If `order` is the
 * natural one, they all are in that. */
cp_labels cp_labels_in_order(cp_arena *arena, const char *const *text, int64_t count,
                             const cp_words *order);
/* A sparse frame, in chunks or whole. */
cp_status cp_get_rows(cp_block *block, const char *name, const cp_rows **out);
cp_status cp_get_sparse(cp_block *block, const char *name, cp_sparse *out);

cp_frame *cp_put_array(cp_block *block, const char *name, const cp_array *array);
cp_frame *cp_put_doubles(cp_block *block, const char *name, const double *values, int64_t rows,
                         int64_t cols);
cp_frame *cp_put_ints(cp_block *block, const char *name, const int32_t *values, int64_t rows,
                      int64_t cols);
cp_frame *cp_put_flags(cp_block *block, const char *name, const bool *values, int64_t rows);
cp_frame *cp_put_dense(cp_block *block, const char *name, const cp_dense *matrix);
cp_frame *cp_put_text(cp_block *block, const char *name, const char *const *values, int64_t rows);
/* The order of the levels is kept, as the frame's categories if it is not the natural one. */
cp_frame *cp_put_labels(cp_block *block, const char *name, const cp_labels *labels);
/* Rows must be tidy (see cp_sparse_tidy). */
cp_frame *cp_put_sparse(cp_block *block, const char *name, const cp_sparse *matrix);

/* Builds a sparse frame from rows that arrive a few at a time. The pieces depend on the rows
 * alone, not on how they were handed over. Several writers may be open at once. */
typedef struct cp_matrix_writer cp_matrix_writer;

cp_matrix_writer *cp_matrix_begin(cp_block *block, const char *name, int64_t cols);
/* Appends tidy rows. rows->start[0] need not be 0, so a run of rows needs no copy. */
void cp_matrix_append(cp_matrix_writer *writer, const cp_sparse *rows);
/* Adds the frame to the block. The writer is then gone. */
cp_frame *cp_matrix_end(cp_matrix_writer *writer);
/* All three steps, for a matrix in chunks. */
cp_status cp_put_rows(cp_block *block, const char *name, const cp_rows *matrix, cp_frame **out);
/* As cp_put_rows, but the frame is not added to the block. */
cp_status cp_encode_rows(cp_block *block, const char *name, const cp_rows *matrix, cp_frame **out);

#endif
