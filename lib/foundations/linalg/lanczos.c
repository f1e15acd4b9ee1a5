#include "linalg/lanczos.h"

#include "base/log.h"
#include "linalg/blas.h"

#include <math.h>

typedef struct {
    const cp_operator *matrix;
    cp_dense basis; /* orthonormal rows; basis.rows counts those found so far */
    cp_dense overlap;
    cp_random random;
} krylov;

cp_dense cp_panel_new(cp_arena *arena, int64_t rows)
{
    return cp_aligned_dense(arena, rows, CP_PANEL);
}

CP_VECTORISED static float norm(const float *vector, int64_t size)
{
    return sqrtf(cp_dot(vector, vector, size));
}

/* Takes out of `vector` its part along each basis vector from `first` on. */
CP_VECTORISED static void project_out(const cp_dense *basis, int64_t first, float *restrict vector)
{
    for (int64_t b = first; b < basis->rows; b++) {
        const float *along = cp_row(basis, b), amount = cp_dot(along, vector, basis->cols);
        for (int64_t i = 0; i < basis->cols; i++)
            vector[i] -= amount * along[i];
    }
}

/* The same for a whole panel. The amounts are left in space->overlap. */
static void project_out_panel(krylov *space, int64_t first, cp_dense *panel)
{
    const cp_dense part = cp_row_range(&space->basis, first, space->basis.rows - first);
    space->overlap.rows = part.rows;
    cp_gemm(CP_AB, 1, &part, panel, 0, &space->overlap);
    cp_gemm(CP_ATB, -1, &part, &space->overlap, 1, panel);
}

static void randomise(krylov *space, float *vector)
{
    for (int64_t i = 0; i < space->basis.cols; i++)
        vector[i] = space->matrix->active[i] ? (float)cp_random_uniform(&space->random) - 0.5f : 0;
}

/* The next basis row is orthogonal to the rows before `first`, and had length `before` when that
 * was last enforced. A projection that shortens it much leaves rounding errors large, so it is
 * repeated; a vector that vanishes gives way to a random one. */
static void accept_vector(krylov *space, int64_t first, float before, float negligible)
{
    const int64_t size = space->basis.cols;
    float *vector = cp_row(&space->basis, space->basis.rows);
    project_out(&space->basis, first, vector);
    float length = norm(vector, size);
    for (int tries = 0; tries < 8 && !(length > negligible && length > 0.3f * before); tries++) {
        if (!(length > negligible)) {
            randomise(space, vector);
            negligible = 1e-6f;
        }
        before = norm(vector, size);
        project_out(&space->basis, 0, vector);
        length = norm(vector, size);
    }
    const float scale = length > 0 ? 1 / length : 0;
    for (int64_t i = 0; i < size; i++)
        vector[i] *= scale;
    space->basis.rows++;
}

/* Adds the first `count` columns of the panel to the basis, and leaves their final form in it. */
static void extend(krylov *space, cp_dense *panel, int64_t count, float negligible)
{
    float before[CP_PANEL] = {0};
    for (int64_t i = 0; i < panel->rows; i++)
        for (int c = 0; c < CP_PANEL; c++)
            before[c] += cp_row(panel, i)[c] * cp_row(panel, i)[c];
    const int64_t first = space->basis.rows;
    if (first > 0)
        project_out_panel(space, 0, panel);
    for (int64_t i = 0; i < panel->rows; i++)
        for (int64_t c = 0; c < count; c++)
            cp_row(&space->basis, first + c)[i] = cp_row(panel, i)[c];
    for (int64_t c = 0; c < count; c++)
        accept_vector(space, first, sqrtf(before[c]), negligible);
    for (int64_t i = 0; i < panel->rows; i++)
        for (int64_t c = 0; c < CP_PANEL; c++)
            cp_row(panel, i)[c] = c < count ? cp_row(&space->basis, first + c)[i] : 0;
}

cp_status cp_lanczos(cp_arena *arena, const cp_operator *matrix, int64_t count, int64_t depth,
                     cp_random random, cp_dense *vectors)
{
    cp_arena *scratch = cp_arena_new(arena);
    krylov space = {matrix, cp_dense_new(scratch, depth, matrix->size),
                    cp_dense_new(scratch, depth, CP_PANEL), random};
    space.basis.rows = 0;
    cp_dense panel = cp_panel_new(scratch, matrix->size),
             product = cp_panel_new(scratch, matrix->size);
    const cp_dense reduced = cp_dense_new(scratch, depth, depth); /* basis * matrix * basis' */
    float largest = 0;

    for (int64_t first = 0; first < depth; first += CP_PANEL) {
        const int64_t width = CP_MIN(CP_PANEL, depth - first), from = CP_MAX(0, first - CP_PANEL);
        extend(&space, &panel, width, 1e-6f * largest);
        matrix->multiply(matrix->context, &panel, &product);
        /* In exact arithmetic the product overlaps only this block and the one before. */
        project_out_panel(&space, from, &product);
        for (int64_t r = from; r < first + width; r++)
            for (int64_t c = 0; c < width; c++) {
                const float entry = cp_row(&space.overlap, r - from)[c];
                cp_row(&reduced, r)[first + c] = cp_row(&reduced, first + c)[r] = entry;
                largest = fmaxf(largest, fabsf(entry));
            }
        const cp_dense next = product;
        product = panel;
        panel = next;
        cp_progress("finding components", first + width, depth);
    }

    float *values;
    cp_dense mixtures;
    CP_TRY(cp_eigen(scratch, &reduced, count, &values, &mixtures));
    *vectors = cp_multiply(arena, CP_AB, &mixtures, &space.basis);
    for (int64_t v = 0; v < count; v++)
        cp_fix_sign(cp_row(vectors, v), vectors->cols);
    cp_arena_free(scratch);
    return CP_OK;
}
