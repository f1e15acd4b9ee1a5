#include "linalg/pca.h"

#include "linalg/blas.h"
#include "linalg/lanczos.h"
#include "linalg/moments.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { LANES = 16, LEAST_ENTRIES_IN_LANE = 1 << 17 };
/* This many rows fix the loadings of any type that is common enough to earn a component. */
enum { SAMPLED_ROWS = 40000 };

typedef float panel_row __attribute__((vector_size(CP_PANEL * sizeof(float))));

/* Scaled values, from which `centre` has yet to be subtracted. */
typedef struct {
    cp_runs x;
    const float *centre;
    cp_dense parts; /* of a product: a panel for each lane of rows */
} centred_matrix;

/* *out = (row r of x) * panel - *shift. Two sums hide the latency of addition. */
CP_INLINE void multiply_row(const cp_sparse *x, int64_t r, const panel_row *panel,
                            const panel_row *shift, panel_row *out)
{
    panel_row even = -*shift, odd = {0};
    int64_t e = x->start[r];
    const int64_t end = x->start[r + 1];
#pragma GCC unroll 2
    for (; e + 1 < end; e += 2) {
        even += x->value[e] * panel[x->index[e]];
        odd += x->value[e + 1] * panel[x->index[e + 1]];
    }
    if (e < x->start[r + 1])
        even += x->value[e] * panel[x->index[e]];
    *out = even + odd;
}

/* *out = centre * panel. */
static void shift_of(const float *centre, const cp_dense *panel, panel_row *out)
{
    double sum[CP_PANEL] = {0};
    for (int64_t i = 0; i < panel->rows; i++)
        for (int c = 0; c < CP_PANEL; c++)
            sum[c] += (double)centre[i] * cp_row(panel, i)[c];
    for (int c = 0; c < CP_PANEL; c++)
        (*out)[c] = (float)sum[c];
}

/* Adds the rows' share of X'X * in to `out`, while each row is still in the cache. */
CP_VECTORISED static void add_scatter(const centred_matrix *matrix, int64_t first, int64_t end,
                                      const panel_row *in, const panel_row *shift,
                                      panel_row *restrict out)
{
    panel_row total = {0};
    for (int64_t run = 0; run < matrix->x.count; run++) {
        const cp_sparse x = matrix->x.run[run];
        const int64_t above = matrix->x.first[run], rows = CP_MIN(x.rows, end - above);
        for (int64_t r = CP_MAX(0, first - above); r < rows; r++) {
            panel_row score;
            multiply_row(&x, r, in, shift, &score);
            total += score;
            const int64_t stop = x.start[r + 1];
#pragma GCC unroll 4
            for (int64_t e = x.start[r]; e < stop; e++)
                out[x.index[e]] += x.value[e] * score;
        }
    }
    for (int64_t c = 0; c < matrix->x.cols; c++)
        out[c] -= matrix->centre[c] * total;
}

static void multiply_by_scatter(const void *context, const cp_dense *in, cp_dense *out)
{
    const centred_matrix *matrix = context;
    const int64_t rows = matrix->x.rows, lanes = matrix->parts.rows / in->rows;
    panel_row shift = {0}, *part = (panel_row *)matrix->parts.value;
    shift_of(matrix->centre, in, &shift);
#pragma omp parallel if (lanes > 1)
    {
#pragma omp for schedule(dynamic)
        for (int64_t lane = 0; lane < lanes; lane++) {
            memset(part + lane * in->rows, 0, (size_t)in->rows * sizeof *part);
            add_scatter(matrix, lane * rows / lanes, (lane + 1) * rows / lanes,
                        (const panel_row *)in->value, &shift, part + lane * in->rows);
        }
#pragma omp for nowait
        for (int64_t c = 0; c < in->rows; c++) {
            panel_row sum = {0};
            for (int64_t lane = 0; lane < lanes; lane++)
                sum += part[lane * in->rows + c];
            ((panel_row *)out->value)[c] = sum;
        }
    }
}

typedef struct {
    const cp_dense *panel; /* the loadings, CP_PANEL components at a time */
    cp_dense shift;
    cp_dense *scores;
} projection;

CP_VECTORISED static void project_chunk(const cp_chunk *chunk, void *context)
{
    const projection *onto = context;
    for (int64_t p = 0; p < onto->shift.rows; p++) {
        const size_t width = (size_t)CP_MIN(CP_PANEL, onto->scores->cols - p * CP_PANEL);
        for (int64_t r = 0; r < chunk->x.rows; r++) {
            panel_row score;
            multiply_row(&chunk->x, r, (const panel_row *)onto->panel[p].value,
                         (const panel_row *)cp_row(&onto->shift, p), &score);
            memcpy(cp_row(onto->scores, chunk->first + r) + p * CP_PANEL, &score,
                   width * sizeof(float));
        }
    }
}

static cp_status project_scaled(cp_arena *arena, const cp_rows *scaled, const float *centre,
                                const cp_dense *loadings, cp_dense *out)
{
    cp_arena *scratch = cp_arena_new(arena);
    const int64_t panels = (loadings->cols + CP_PANEL - 1) / CP_PANEL;
    cp_dense *panel = CP_NEW(scratch, cp_dense, panels);
    *out = cp_dense_new(arena, scaled->rows, loadings->cols);
    projection onto = {panel, cp_panel_new(scratch, panels), out};
    for (int64_t p = 0; p < panels; p++) {
        panel[p] = cp_panel_new(scratch, loadings->rows);
        const size_t width = (size_t)CP_MIN(CP_PANEL, loadings->cols - p * CP_PANEL);
        for (int64_t i = 0; i < loadings->rows; i++)
            memcpy(cp_row(&panel[p], i), cp_row(loadings, i) + p * CP_PANEL, width * sizeof(float));
        shift_of(centre, &panel[p], (panel_row *)cp_row(&onto.shift, p));
    }
    CP_TRY(cp_rows_each(scaled, project_chunk, &onto));
    cp_arena_free(scratch);
    return CP_OK;
}

CP_VECTORISED static void scale_entries(const cp_scaling *scaling, const int32_t *restrict index,
                                        float *restrict value, int64_t count)
{
    const float *restrict scale = scaling->scale, *restrict ceiling = scaling->ceiling;
    for (int64_t e = 0; e < count; e++) {
        const float scaled = value[e] * scale[index[e]], most = ceiling[index[e]];
        value[e] = CP_MIN(scaled, most);
    }
}

static void scale_chunk(cp_chunk *chunk, const void *scaling)
{
    scale_entries(scaling, chunk->x.index, chunk->x.value, chunk->x.start[chunk->x.rows]);
}

const cp_rows *cp_scale_rows(cp_arena *arena, const cp_rows *matrix, const cp_scaling *scaling)
{
    return cp_rows_edit(arena, matrix, scale_chunk, scaling);
}

cp_status cp_project(cp_arena *arena, const cp_rows *matrix, const cp_scaling *scaling,
                     const cp_dense *loadings, cp_dense *out)
{
    return project_scaled(arena, cp_scale_rows(arena, matrix, scaling), scaling->centre, loadings,
                          out);
}

/* Scales the matrix in place, and sets the result's scaling and total variance. */
static cp_status scale_matrix(cp_arena *arena, centred_matrix *matrix,
                              const cp_pca_options *options, cp_pca_result *out)
{
    const cp_runs *x = &matrix->x;
    const cp_rows *rows = cp_rows_of_runs(arena, x);
    const cp_scaling scaling = {CP_NEW(arena, float, x->cols), CP_NEW(arena, float, x->cols),
                                CP_NEW(arena, float, x->cols)};
    double *mean, *variance;
    CP_TRY(cp_column_moments(arena, rows, &mean, &variance));
    for (int64_t c = 0; c < x->cols; c++) {
        const double scale = variance[c] > 1e-30 ? pow(variance[c], -options->power / 2) : 0;
        scaling.scale[c] = (float)scale;
        scaling.ceiling[c] =
            options->cap > 0 ? (float)fmax(0, mean[c] * scale + options->cap) : FLT_MAX;
    }
#pragma omp parallel for schedule(dynamic) if (x->count > 1)
    for (int64_t r = 0; r < x->count; r++) {
        const cp_sparse *run = &x->run[r];
        const int64_t first = run->start[0], count = run->start[run->rows] - first;
        scale_entries(&scaling, run->index + first, run->value + first, count);
    }
    matrix->centre = scaling.centre;

    CP_TRY(cp_column_moments(arena, rows, &mean, &variance));
    *out = (cp_pca_result){.scaling = scaling};
    for (int64_t c = 0; c < x->cols; c++) {
        scaling.centre[c] = (float)mean[c];
        out->total_variance += variance[c];
    }
    return CP_OK;
}

/* An operator between two projections that take out the avoided directions. */
typedef struct {
    const cp_operator *whole;
    const cp_dense *avoided;
    cp_dense panel, overlap;
} restricted_operator;

static void take_out_avoided(const restricted_operator *self, cp_dense *panel)
{
    cp_dense overlap = self->overlap;
    cp_gemm(CP_AB, 1, self->avoided, panel, 0, &overlap);
    cp_gemm(CP_ATB, -1, self->avoided, &overlap, 1, panel);
}

static void multiply_restricted(const void *context, const cp_dense *in, cp_dense *out)
{
    const restricted_operator *self = context;
    cp_dense panel = self->panel;
    memcpy(panel.value, in->value, (size_t)(in->rows * in->cols) * sizeof(float));
    take_out_avoided(self, &panel);
    self->whole->multiply(self->whole->context, &panel, out);
    take_out_avoided(self, out);
}

/* The lanes depend on the matrix alone, and so does the order in which their parts are added. */
static cp_dense room_for_parts(cp_arena *arena, const cp_runs *x)
{
    int64_t entries = 0;
    for (const cp_sparse *run = x->run; run < x->run + x->count; run++)
        entries += run->start[run->rows] - run->start[0];
    const int64_t least = CP_MAX(LEAST_ENTRIES_IN_LANE, 16 * x->cols);
    return cp_panel_new(arena, CP_MAX(1, CP_MIN(LANES, entries / least / 2 * 2)) * x->cols);
}

static double effort_of(const cp_pca_options *options)
{
    return options->effort > 0 ? options->effort : 1;
}

/* One row at random from each of `count` equal stretches, so that every batch has its share. */
static const cp_rows *sample_rows(cp_arena *arena, const cp_rows *matrix, int64_t count,
                                  cp_random random)
{
    if (matrix->rows <= count)
        return matrix;
    bool *keep = CP_NEW(arena, bool, matrix->rows);
    for (int64_t s = 0; s < count; s++) {
        const int64_t first = s * matrix->rows / count, end = (s + 1) * matrix->rows / count;
        keep[first + cp_random_below(&random, end - first)] = true;
    }
    return cp_rows_keep_rows(arena, matrix, keep);
}

static cp_status find_loadings(cp_arena *arena, const centred_matrix *matrix,
                               const cp_pca_options *options, const cp_dense *avoided,
                               cp_random random, cp_pca_result *out)
{
    const int64_t cols = matrix->x.cols;
    bool *active = CP_NEW(arena, bool, cols);
    int64_t dimensions = 0;
    for (int64_t c = 0; c < cols; c++)
        dimensions += active[c] = out->scaling.scale[c] > 0;
    const int64_t count =
        CP_MIN(options->components, CP_MIN(dimensions - avoided->rows, matrix->x.rows - 1));
    out->loadings = cp_dense_new(arena, cols, 1);
    if (count < 1)
        return CP_OK;

    /* Components that stand clear of the noise converge long before this depth. Those inside it
     * fall a few percent short of their variance. */
    const int64_t panels = (int64_t)ceil(effort_of(options) * (double)(2 * count + 96) / CP_PANEL);
    const int64_t depth = CP_MIN(dimensions, CP_MAX(count, panels * CP_PANEL));
    const cp_operator scatter = {cols, active, multiply_by_scatter, matrix};
    const restricted_operator within = {&scatter, avoided, cp_panel_new(arena, cols),
                                        cp_panel_new(arena, avoided->rows)};
    const cp_operator restricted = {cols, active, multiply_restricted, &within};
    cp_dense vectors;
    CP_TRY(
        cp_lanczos(arena, avoided->rows ? &restricted : &scatter, count, depth, random, &vectors));
    for (int64_t a = 0; a < avoided->rows; a++) /* the random start leaves a trace of them */
        cp_remove_direction(&vectors, cp_row(avoided, a), 1);
    out->loadings = cp_dense_transpose(arena, &vectors);
    return CP_OK;
}

cp_status cp_pca(cp_arena *arena, const cp_rows *matrix, const cp_pca_options *options,
                 cp_random random, cp_pca_result *out)
{
    return cp_pca_avoiding(arena, matrix, options, &(cp_dense){0}, random, out);
}

cp_status cp_pca_avoiding(cp_arena *arena, const cp_rows *matrix, const cp_pca_options *options,
                          const cp_dense *avoided, cp_random random, cp_pca_result *out)
{
    cp_arena *scratch = cp_arena_new(arena);
    centred_matrix scaled;
    const cp_rows *sample =
        sample_rows(scratch, matrix, (int64_t)(SAMPLED_ROWS * fmax(1, effort_of(options))),
                    cp_random_fork(&random, 0));
    const bool whole = sample == matrix;
    CP_TRY(cp_rows_hold(scratch, sample, &scaled.x));
    CP_TRY(scale_matrix(arena, &scaled, options, out));
    scaled.parts = room_for_parts(scratch, &scaled.x);
    CP_TRY(find_loadings(arena, &scaled, options, avoided, random, out));
    if (whole)
        CP_TRY(project_scaled(arena, cp_rows_of_runs(scratch, &scaled.x), scaled.centre,
                              &out->loadings, &out->scores));
    cp_arena_free(scratch);
    if (!whole)
        CP_TRY(cp_project(arena, matrix, &out->scaling, &out->loadings, &out->scores));
    out->variance = cp_dense_variances(arena, &out->scores);
    return CP_OK;
}
