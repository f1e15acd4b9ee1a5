/* The eigenproblem that both methods solve. */
#include "integrate/correction.h"

#include "linalg/blas.h"

/* v' M v for each row v of `vectors`. */
static double *quadratic_forms(cp_arena *arena, const cp_dense *vectors, const cp_dense *matrix)
{
    const cp_dense image = cp_multiply(arena, CP_AB, vectors, matrix);
    double *form = CP_NEW(arena, double, vectors->rows);
    for (int64_t v = 0; v < vectors->rows; v++)
        form[v] = CP_MAX(0, cp_dot(cp_row(&image, v), cp_row(vectors, v), vectors->cols));
    return form;
}

cp_status cp_solve_correction(cp_arena *arena, const cp_dense *total, const cp_dense *technical,
                              double strength, int64_t count, bool positive, cp_correction *out)
{
    cp_arena *scratch = cp_arena_new(arena);
    const int64_t size = total->rows;
    const cp_dense objective = cp_dense_new(scratch, size, size);
    for (int64_t i = 0; i < size * size; i++)
        objective.value[i] = total->value[i] - (float)strength * technical->value[i];
    float *values;
    cp_dense vectors;
    CP_TRY(cp_eigen(scratch, &objective, CP_MIN(count, size), &values, &vectors));
    while (positive && vectors.rows > 1 && !(values[vectors.rows - 1] > 1e-5f * values[0]))
        vectors.rows--;
    out->vectors = cp_dense_transpose(arena, &vectors);

    const double *unwanted = quadratic_forms(scratch, &vectors, technical);
    const double *all = out->variation = quadratic_forms(arena, &vectors, total);
    double unwanted_sum = 0, sum = 0;
    out->technical_ratio = CP_NEW(arena, double, vectors.rows);
    for (int64_t v = 0; v < vectors.rows; v++) {
        out->technical_ratio[v] = unwanted[v] > 0 ? unwanted[v] / (unwanted[v] + all[v]) : 0;
        unwanted_sum += unwanted[v];
        sum += unwanted[v] + all[v];
    }
    out->overall_ratio = sum > 0 ? unwanted_sum / sum : 0;
    cp_arena_free(scratch);
    return CP_OK;
}
