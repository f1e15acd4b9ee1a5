#include "linalg/across.h"

#include <stdbool.h>

/* The sums of a strip stay in registers. AVX2 and NEON have room for one span of lanes. */
enum { SPANS_IN_AVX512 = 2 };

cp_dense cp_as_columns(cp_arena *arena, const cp_dense *points)
{
    const cp_dense columns = cp_aligned_dense(arena, points->cols, cp_whole_spans(points->rows));
    for (int64_t i = 0; i < points->rows; i++)
        for (int64_t d = 0; d < points->cols; d++)
            cp_row(&columns, d)[i] = cp_row(points, i)[d];
    return columns;
}

typedef struct {
    const float *row[CP_STRIP];
    float *out[CP_STRIP];
    int64_t dims;
} strip;

CP_INLINE void fill_spans(const strip *s, const cp_dense *columns, int64_t first, int spans,
                          bool distances)
{
    float sum[SPANS_IN_AVX512 * CP_STRIP][CP_SPAN] = {{0}};
    for (int64_t d = 0; d < s->dims; d++) {
#pragma GCC unroll 12
        for (int64_t i = 0; i < (int64_t)spans * CP_STRIP; i++) {
            const float x = s->row[i / spans][d];
            const float *y = cp_row(columns, d) + first + i % spans * CP_SPAN;
#pragma omp simd
            for (int l = 0; l < CP_SPAN; l++)
                sum[i][l] += distances ? (x - y[l]) * (x - y[l]) : x * y[l];
        }
    }
#pragma GCC unroll 12
    for (int64_t i = 0; i < (int64_t)spans * CP_STRIP; i++) {
        float *out = s->out[i / spans] + first + i % spans * CP_SPAN;
#pragma omp simd
        for (int l = 0; l < CP_SPAN; l++)
            out[l] = sum[i][l];
    }
}

CP_INLINE void fill(const cp_dense *rows, const cp_dense *columns, bool distances, float *out)
{
    const int64_t wide = (int64_t)SPANS_IN_AVX512 * CP_SPAN;
    for (int64_t top = 0; top < rows->rows; top += CP_STRIP) {
        strip s = {.dims = rows->cols};
        for (int r = 0; r < CP_STRIP; r++) {
            const int64_t row = CP_MIN(top + r, rows->rows - 1); /* the last makes up the number */
            s.row[r] = cp_row(rows, row);
            s.out[r] = out + row * columns->cols;
        }
        int64_t first = 0;
        for (; CP_HAS_AVX512 && first + wide <= columns->cols; first += wide)
            fill_spans(&s, columns, first, SPANS_IN_AVX512, distances);
        for (; first < columns->cols; first += CP_SPAN)
            fill_spans(&s, columns, first, 1, distances);
    }
}

CP_VECTORISED static void fill_products(const cp_dense *rows, const cp_dense *columns, float *out)
{
    fill(rows, columns, false, out);
}

CP_VECTORISED static void fill_distances(const cp_dense *rows, const cp_dense *columns, float *out)
{
    fill(rows, columns, true, out);
}

void cp_products_across(const cp_dense *rows, const cp_dense *columns, float *out)
{
    fill_products(rows, columns, out);
}

void cp_squared_distances_across(const cp_dense *rows, const cp_dense *columns, float *out)
{
    fill_distances(rows, columns, out);
}
