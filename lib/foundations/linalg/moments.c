#include "linalg/moments.h"

CP_VECTORISED static void add_powers(const cp_chunk *chunk, const void *context, double *sums)
{
    (void)context;
    const int32_t *restrict index = chunk->x.index;
    const float *restrict value = chunk->x.value;
    const int64_t end = chunk->x.start[chunk->x.rows];
#pragma GCC unroll 4
    for (int64_t e = 0; e < end; e++) {
        double *restrict pair = sums + 2 * (int64_t)index[e];
        const double x = value[e];
        pair[0] += x;
        pair[1] += x * x;
    }
}

cp_status cp_column_moments(cp_arena *arena, const cp_rows *matrix, double **mean,
                            double **variance)
{
    const double n = (double)matrix->rows, rounding = 1e-11;
    double *sums = CP_NEW(arena, double, 2 * matrix->cols);
    CP_TRY(cp_rows_sum(matrix, add_powers, NULL, sums, 2 * matrix->cols));
    *mean = CP_NEW(arena, double, matrix->cols);
    *variance = CP_NEW(arena, double, matrix->cols);
    for (int64_t c = 0; n > 0 && c < matrix->cols; c++) {
        const double squares = sums[2 * c + 1], scatter = squares - sums[2 * c] * sums[2 * c] / n;
        (*mean)[c] = sums[2 * c] / n;
        (*variance)[c] = scatter > rounding * squares ? scatter / (n - 1) : 0;
    }
    cp_release(sums);
    return CP_OK;
}

static void add_entries(const cp_chunk *chunk, const void *context, double *sums)
{
    (void)context;
    for (int64_t e = 0, end = chunk->x.start[chunk->x.rows]; e < end; e++)
        sums[chunk->x.index[e]]++;
}

cp_status cp_column_entries(cp_arena *arena, const cp_rows *matrix, double **entries)
{
    *entries = CP_NEW(arena, double, matrix->cols);
    return cp_rows_sum(matrix, add_entries, NULL, *entries, matrix->cols);
}

typedef struct {
    double *total;
    int32_t *entries;
} row_totals;

CP_VECTORISED static void total_rows(const cp_chunk *chunk, void *context)
{
    const row_totals *out = context;
    const cp_sparse *x = &chunk->x;
    for (int64_t r = 0; r < x->rows; r++) {
        out->total[chunk->first + r] = cp_row_total(x, r);
        out->entries[chunk->first + r] = (int32_t)(x->start[r + 1] - x->start[r]);
    }
}

cp_status cp_row_totals(cp_arena *arena, const cp_rows *matrix, double **total, int32_t **entries)
{
    row_totals out = {CP_RAW(arena, double, matrix->rows), CP_RAW(arena, int32_t, matrix->rows)};
    *total = out.total;
    if (entries)
        *entries = out.entries;
    return cp_rows_each(matrix, total_rows, &out);
}
