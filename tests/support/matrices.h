/* Small matrices held dense, so that a test can work out by plain loops what the library must
 * find from their sparse form. */
#ifndef CP_TESTS_MATRICES_H
#define CP_TESTS_MATRICES_H

#include "base/random.h"
#include "linalg/rows.h"
#include "support/suite.h"

#include <math.h>
#include <string.h>

static inline cp_sparse sparse_of(cp_arena *arena, const cp_dense *dense)
{
    cp_sparse x = cp_sparse_new(arena, dense->rows, dense->cols, dense->rows * dense->cols);
    for (int64_t r = 0, e = 0; r < dense->rows; x.start[++r] = e)
        for (int32_t c = 0; c < dense->cols; c++)
            if (cp_row(dense, r)[c] != 0) {
                x.index[e] = c;
                x.value[e++] = cp_row(dense, r)[c];
            }
    return x;
}

static inline const cp_rows *rows_of(cp_arena *arena, const cp_dense *dense)
{
    const cp_sparse x = sparse_of(arena, dense);
    return cp_rows_of(arena, CP_COPY(arena, cp_sparse, &x, 1));
}

static inline void spread_chunk(const cp_chunk *chunk, void *dense)
{
    const cp_sparse *x = &chunk->x;
    for (int64_t r = 0; r < x->rows; r++)
        for (int64_t e = x->start[r]; e < x->start[r + 1]; e++)
            cp_row(dense, chunk->first + r)[x->index[e]] = x->value[e];
}

static inline cp_dense dense_of(cp_arena *arena, const cp_rows *matrix)
{
    cp_dense dense = cp_dense_new(arena, matrix->rows, matrix->cols);
    ck_assert_ok(cp_rows_each(matrix, spread_chunk, &dense));
    return dense;
}

/* Poisson counts. The genes' means run from 0.1 to 3, and cell r, of type r % types, has them
 * raised on that type's genes: the more, the higher the type's number. */
static inline cp_dense random_counts(cp_arena *arena, int64_t cells, int64_t genes, int types)
{
    cp_random random = cp_random_seed(1, "counts");
    const cp_dense counts = cp_dense_new(arena, cells, genes);
    for (int64_t g = 0; g < genes; g++) {
        const double mean = 0.1 * pow(30, cp_random_uniform(&random));
        const int64_t type = g % (2 * (int64_t)types);
        for (int64_t r = 0; r < cells; r++) {
            const double fold = r % types == type ? 3 + (double)type : 1;
            cp_row(&counts, r)[g] = (float)cp_random_poisson(&random, mean * fold);
        }
    }
    return counts;
}

/* The variance has divisor n - 1. */
static inline void column_moments(const cp_dense *x, int64_t c, double *mean, double *variance)
{
    *mean = *variance = 0;
    for (int64_t r = 0; r < x->rows; r++)
        *mean += cp_row(x, r)[c];
    *mean /= (double)x->rows;
    for (int64_t r = 0; r < x->rows; r++)
        *variance += pow(cp_row(x, r)[c] - *mean, 2) / (double)(x->rows - 1);
}

/* Infinite if the shapes differ or a value is NaN. */
static inline double largest_difference(const cp_dense *a, const cp_dense *b)
{
    double largest = a->rows == b->rows && a->cols == b->cols ? 0 : INFINITY;
    for (int64_t i = 0; isfinite(largest) && i < a->rows * a->cols; i++) {
        const double difference = fabs((double)a->value[i] - b->value[i]);
        largest = isnan(difference) ? INFINITY : fmax(largest, difference);
    }
    return largest;
}

#endif
