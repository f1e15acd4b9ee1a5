#include "linalg/matrix.h"

#include <omp.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

cp_dense cp_dense_new(cp_arena *arena, int64_t rows, int64_t cols)
{
    return (cp_dense){rows, cols, CP_NEW(arena, float, rows *cols)};
}

cp_dense cp_aligned_dense(cp_arena *arena, int64_t rows, int64_t cols)
{
    return (cp_dense){rows, cols, cp_alloc_aligned(arena, rows * cols, sizeof(float))};
}

cp_dense cp_dense_copy(cp_arena *arena, const cp_dense *matrix)
{
    const int64_t count = matrix->rows * matrix->cols, step = 1 << 20;
    const cp_dense copy = {matrix->rows, matrix->cols, CP_RAW(arena, float, count)};
#pragma omp parallel for if (count > step)
    for (int64_t i = 0; i < count; i += step)
        memcpy(copy.value + i, matrix->value + i, (size_t)CP_MIN(step, count - i) * sizeof(float));
    return copy;
}

cp_dense cp_dense_take(cp_arena *arena, const cp_dense *matrix, const int32_t *rows, int64_t count)
{
    const cp_dense taken = {count, matrix->cols, CP_RAW(arena, float, count * matrix->cols)};
    for (int64_t r = 0; r < count; r++)
        memcpy(cp_row(&taken, r), cp_row(matrix, rows[r]), (size_t)taken.cols * sizeof(float));
    return taken;
}

CP_VECTORISED static void add_rows(const cp_dense *matrix, const int32_t *code,
                                   double *restrict sum, double *restrict size)
{
    const int64_t cols = matrix->cols;
    for (int64_t r = 0; r < matrix->rows; r++) {
        const int64_t g = code ? code[r] : 0;
        if (g < 0)
            continue;
        size[g]++;
        for (int64_t c = 0; c < cols; c++)
            sum[g * cols + c] += cp_row(matrix, r)[c];
    }
}

cp_dense cp_group_means(cp_arena *arena, const cp_dense *matrix, const int32_t *code,
                        int32_t groups)
{
    const int64_t cols = matrix->cols;
    double *sum = CP_NEW(arena, double, cols *groups), *size = CP_NEW(arena, double, groups);
    add_rows(matrix, code, sum, size);
    const cp_dense means = cp_dense_new(arena, groups, cols);
    for (int64_t i = 0; i < groups * cols; i++)
        means.value[i] = (float)(sum[i] / CP_MAX(size[i / cols], 1));
    cp_release(sum);
    cp_release(size);
    return means;
}

void cp_dense_centre(cp_dense *matrix)
{
    cp_arena *scratch = cp_arena_new(NULL);
    const float *mean = cp_group_means(scratch, matrix, NULL, 1).value;
    for (int64_t r = 0; r < matrix->rows; r++)
        for (int64_t c = 0; c < matrix->cols; c++)
            cp_row(matrix, r)[c] -= mean[c];
    cp_arena_free(scratch);
}

double *cp_dense_variances(cp_arena *arena, const cp_dense *matrix)
{
    const float *mean = cp_group_means(arena, matrix, NULL, 1).value;
    const double weight = 1 / (double)CP_MAX(1, matrix->rows - 1);
    double *variance = CP_NEW(arena, double, matrix->cols);
    for (int64_t r = 0; r < matrix->rows; r++)
        for (int64_t c = 0; c < matrix->cols; c++) {
            const double gap = cp_row(matrix, r)[c] - mean[c];
            variance[c] += weight * gap * gap;
        }
    return variance;
}

cp_dense cp_dense_transpose(cp_arena *arena, const cp_dense *matrix)
{
    const cp_dense turned = cp_dense_new(arena, matrix->cols, matrix->rows);
    for (int64_t r = 0; r < matrix->rows; r++)
        for (int64_t c = 0; c < matrix->cols; c++)
            cp_row(&turned, c)[r] = cp_row(matrix, r)[c];
    return turned;
}

cp_sparse cp_sparse_new(cp_arena *arena, int64_t rows, int64_t cols, int64_t entries)
{
    return (cp_sparse){rows, cols, CP_NEW(arena, int64_t, rows + 1),
                       CP_RAW(arena, int32_t, entries), CP_RAW(arena, float, entries)};
}

/* Each thread deals out a share of the rows, to places that follow those of the shares before. */
cp_sparse cp_sparse_transpose(cp_arena *arena, const cp_sparse *matrix)
{
    const int64_t rows = matrix->rows, cols = matrix->cols, *start = matrix->start;
    const int64_t entries = start[rows] - start[0];
    const int64_t shares = CP_MAX(1, CP_MIN(omp_get_max_threads(), entries / (4 * cols + 65536)));
    const cp_sparse turned = {cols, rows, CP_NEW(arena, int64_t, cols + 1),
                              CP_RAW(arena, int32_t, entries),
                              matrix->value ? CP_RAW(arena, float, entries) : NULL};
    int32_t *before = CP_RAW(arena, int32_t, shares * cols); /* within each column */
#pragma omp parallel for if (shares > 1)
    for (int64_t s = 0; s < shares; s++) {
        int32_t *count = memset(before + s * cols, 0, (size_t)cols * sizeof *count);
        for (int64_t e = start[s * rows / shares], end = start[(s + 1) * rows / shares]; e < end;
             e++)
            count[matrix->index[e]]++;
    }
    for (int64_t c = 0; c < cols; c++) {
        int32_t sum = 0;
        for (int64_t s = 0; s < shares; s++) {
            sum += before[s * cols + c];
            before[s * cols + c] = sum - before[s * cols + c];
        }
        turned.start[c + 1] = turned.start[c] + sum;
    }
#pragma omp parallel for if (shares > 1)
    for (int64_t s = 0; s < shares; s++)
        for (int64_t r = s * rows / shares; r < (s + 1) * rows / shares; r++)
            for (int64_t e = start[r]; e < start[r + 1]; e++) {
                const int32_t c = matrix->index[e];
                const int64_t to = turned.start[c] + before[s * cols + c]++;
                turned.index[to] = (int32_t)r;
                if (turned.value)
                    turned.value[to] = matrix->value[e];
            }
    cp_release(before);
    return turned;
}

typedef struct {
    int32_t index;
    float value;
} entry;

CP_VECTORISED static bool is_tidy(const int32_t *index, const float *value, int64_t count)
{
    int faults = count && value[0] == 0;
    for (int64_t e = 1; e < count; e++)
        faults |= (index[e] <= index[e - 1]) | (value[e] == 0);
    return !faults;
}

/* A stable radix sort, a byte of the index at a time. `row` and `spare` both hold `count`. */
static entry *sort_entries(entry *row, entry *spare, int64_t count)
{
    int64_t bits = 0;
    for (int64_t e = 0; e < count; e++)
        bits |= row[e].index;
    for (int shift = 0; shift < 32 && bits >> shift; shift += 8) {
        int32_t next[257] = {0};
        for (int64_t e = 0; e < count; e++)
            next[(row[e].index >> shift & 255) + 1]++;
        for (int digit = 0; digit < 256; digit++)
            next[digit + 1] += next[digit];
        for (int64_t e = 0; e < count; e++)
            spare[next[row[e].index >> shift & 255]++] = row[e];
        entry *sorted = spare;
        spare = row;
        row = sorted;
    }
    return row;
}

/* Cell Ranger 3 writes each cell's entries by falling index. Turning them round beats a sort. */
static bool tidy_by_reversing(int32_t *index, float *value, int64_t count)
{
    if (index[0] <= index[count - 1])
        return false;
    for (int64_t low = 0, high = count - 1; low < high; low++, high--) {
        const entry first = {index[low], value[low]};
        index[low] = index[high];
        value[low] = value[high];
        index[high] = first.index;
        value[high] = first.value;
    }
    return is_tidy(index, value, count);
}

/* Returns the number of entries left. `work` holds 2 * count. */
static int64_t tidy_row(int32_t *index, float *value, int64_t count, entry *work)
{
    if (tidy_by_reversing(index, value, count))
        return count;
    for (int64_t e = 0; e < count; e++)
        work[e] = (entry){index[e], value[e]};
    const entry *sorted = sort_entries(work, work + count, count);
    int64_t kept = 0;
    for (int64_t e = 0; e < count;) {
        index[kept] = sorted[e].index;
        for (value[kept] = 0; e < count && sorted[e].index == index[kept]; e++)
            value[kept] += sorted[e].value;
        kept += value[kept] != 0;
    }
    return kept;
}

void cp_sparse_tidy(cp_sparse *matrix)
{
    cp_arena *scratch = cp_arena_new(NULL);
    entry *work = NULL;
    int64_t capacity = 0, from = matrix->start[0];
    for (int64_t r = 0; r < matrix->rows; r++) {
        const int64_t to = matrix->start[r];
        int64_t count = matrix->start[r + 1] - from;
        if (to != from) {
            memmove(matrix->index + to, matrix->index + from, (size_t)count * sizeof(int32_t));
            memmove(matrix->value + to, matrix->value + from, (size_t)count * sizeof(float));
        }
        from += count;
        if (count && !is_tidy(matrix->index + to, matrix->value + to, count)) {
            work = cp_reserve(scratch, work, &capacity, 2 * count, sizeof *work);
            count = tidy_row(matrix->index + to, matrix->value + to, count, work);
        }
        matrix->start[r + 1] = to + count;
    }
    cp_arena_free(scratch);
}
