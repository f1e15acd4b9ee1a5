/* Matrices in memory. Cells are rows. */
#ifndef CP_LINALG_MATRIX_H
#define CP_LINALG_MATRIX_H

#include "base/arena.h"

/* Row-major, with no padding. */
typedef struct {
    int64_t rows, cols;
    float *value;
} cp_dense;

/* Row r holds entries start[r] .. start[r + 1], by rising index. A graph is a square one. */
typedef struct {
    int64_t rows, cols;
    int64_t *start;
    int32_t *index;
    float *value;
} cp_sparse;

/* Zeroed. */
cp_dense cp_dense_new(cp_arena *arena, int64_t rows, int64_t cols);
/* The same, but starting on a cache line; only its arena can free it. */
cp_dense cp_aligned_dense(cp_arena *arena, int64_t rows, int64_t cols);
cp_dense cp_dense_copy(cp_arena *arena, const cp_dense *matrix);
/* The given rows, in the given order. */
cp_dense cp_dense_take(cp_arena *arena, const cp_dense *matrix, const int32_t *rows, int64_t count);
/* The mean row of each group. Rows with a negative code are left out, and an empty group gets 0.
 * With no codes, all rows are in group 0. */
cp_dense cp_group_means(cp_arena *arena, const cp_dense *matrix, const int32_t *code,
                        int32_t groups);
/* Subtracts each column's mean. */
void cp_dense_centre(cp_dense *matrix);
/* Each column's variance, with divisor n - 1. */
double *cp_dense_variances(cp_arena *arena, const cp_dense *matrix);
cp_dense cp_dense_transpose(cp_arena *arena, const cp_dense *matrix);

/* `start` is zeroed; `index` and `value` have room for `entries`. */
cp_sparse cp_sparse_new(cp_arena *arena, int64_t rows, int64_t cols, int64_t entries);
/* The rows need not be sorted. With `value` NULL, only the pattern is turned. */
cp_sparse cp_sparse_transpose(cp_arena *arena, const cp_sparse *matrix);
/* Sorts each row by index, adds up repeated entries and drops zeros, in place. */
void cp_sparse_tidy(cp_sparse *matrix);

CP_INLINE float *cp_row(const cp_dense *matrix, int64_t row)
{
    return matrix->value + row * matrix->cols;
}

/* A view of `count` rows from `first`. */
CP_INLINE cp_dense cp_row_range(const cp_dense *matrix, int64_t first, int64_t count)
{
    return (cp_dense){count, matrix->cols, cp_row(matrix, first)};
}

CP_INLINE cp_sparse cp_sparse_range(const cp_sparse *matrix, int64_t first, int64_t count)
{
    return (cp_sparse){count, matrix->cols, matrix->start + first, matrix->index, matrix->value};
}

/* Rows are short, so adding up the lanes is much of the work. That is done in pairs. */
CP_INLINE float cp_squared_distance(const float *a, const float *b, int64_t length)
{
    float sum[8] = {0}, rest = 0;
    int64_t i = 0;
    for (; i + 8 <= length; i += 8)
#pragma omp simd
        for (int l = 0; l < 8; l++)
            sum[l] += (a[i + l] - b[i + l]) * (a[i + l] - b[i + l]);
    for (; i < length; i++)
        rest += (a[i] - b[i]) * (a[i] - b[i]);
    return ((sum[0] + sum[4]) + (sum[2] + sum[6])) + ((sum[1] + sum[5]) + (sum[3] + sum[7])) + rest;
}

CP_INLINE float cp_dot(const float *a, const float *b, int64_t length)
{
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int64_t i = 0; i < length; i++)
        sum += a[i] * b[i];
    return sum;
}

/* Takes from each row its part along `direction`, whose squared length is given. */
CP_INLINE void cp_remove_direction(const cp_dense *rows, const float *direction, float squared)
{
    for (int64_t r = 0; r < rows->rows; r++) {
        float *row = cp_row(rows, r);
        const float along = cp_dot(row, direction, rows->cols) / squared;
        for (int64_t d = 0; d < rows->cols; d++)
            row[d] -= along * direction[d];
    }
}

CP_INLINE double cp_row_total(const cp_sparse *matrix, int64_t row)
{
    const float *value = matrix->value + matrix->start[row];
    const int64_t count = matrix->start[row + 1] - matrix->start[row];
    double total = 0;
#pragma omp simd reduction(+ : total)
    for (int64_t e = 0; e < count; e++)
        total += value[e];
    return total;
}

#endif
