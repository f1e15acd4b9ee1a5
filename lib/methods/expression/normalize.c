#include "expression/normalize.h"

#include "base/fastmath.h"
#include "linalg/moments.h"

#include <math.h>

static cp_dense divided(cp_arena *arena, const double *values, int64_t count, double divisor)
{
    const cp_dense column = cp_dense_new(arena, count, 1);
    for (int64_t i = 0; i < count; i++)
        column.value[i] = (float)(values[i] / divisor);
    return column;
}

cp_status cp_size_factors(cp_arena *arena, const cp_rows *counts, double target, cp_dense *out,
                          int64_t *empty)
{
    double *total;
    CP_TRY(cp_row_totals(arena, counts, &total, NULL));
    *out = divided(arena, total, counts->rows, target);
    *empty = 0;
    for (int64_t i = 0; i < counts->rows; i++)
        *empty += total[i] == 0;
    return CP_OK;
}

CP_VECTORISED static void take_logs(cp_chunk *chunk, const void *context)
{
    (void)context;
    float *value = chunk->x.value;
    for (int64_t e = 0, end = chunk->x.start[chunk->x.rows]; e < end; e++)
        value[e] = cp_logf(1 + fabsf(value[e]));
}

cp_status cp_clr_centres(cp_arena *arena, const cp_rows *counts, bool by_feature, cp_dense *out)
{
    const cp_rows *logs = cp_rows_edit(arena, counts, take_logs, NULL);
    double *values, *unused;
    if (by_feature) {
        CP_TRY(cp_column_moments(arena, logs, &values, &unused));
        *out = divided(arena, values, counts->cols, 1);
    } else {
        CP_TRY(cp_row_totals(arena, logs, &values, NULL));
        *out = divided(arena, values, counts->rows, (double)CP_MAX(1, counts->cols));
    }
    return CP_OK;
}
