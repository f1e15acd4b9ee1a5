/* The correction as the scMC paper gives it. See correction.h. */
#include "integrate/correction.h"

#include "base/log.h"
#include "linalg/blas.h"
#include "linalg/moments.h"

#include <string.h>

enum { TILE_ROWS = 2048 };

/* Builds A'A from the rows of A, a dense tile at a time. */
typedef struct {
    cp_dense sum, tile;
} scatter;

static scatter scatter_new(cp_arena *arena, int64_t size)
{
    scatter made = {cp_dense_new(arena, size, size), cp_dense_new(arena, TILE_ROWS, size)};
    made.tile.rows = 0;
    return made;
}

static void flush(scatter *s)
{
    const cp_dense part = cp_multiply(NULL, CP_ATB, &s->tile, &s->tile);
    for (int64_t i = 0; i < part.rows * part.cols; i++)
        s->sum.value[i] += part.value[i];
    cp_release(part.value);
    s->tile.rows = 0;
}

static float *next_row(scatter *s)
{
    if (s->tile.rows == TILE_ROWS)
        flush(s);
    return memset(cp_row(&s->tile, s->tile.rows++), 0, (size_t)s->tile.cols * sizeof(float));
}

static void add_row(float *to, const cp_sparse *x, int64_t row, float sign)
{
    for (int64_t e = x->start[row]; e < x->start[row + 1]; e++)
        to[x->index[e]] += sign * x->value[e];
}

int64_t cp_pair_cells(cp_arena *arena, const cp_members *cores, const cp_match *match,
                      cp_random random, int32_t **plus, int32_t **minus)
{
    const int64_t *start = cores->start;
    const int64_t of_a = start[match->a + 1] - start[match->a],
                  of_b = start[match->b + 1] - start[match->b];
    *plus = CP_COPY(arena, int32_t, cores->item + start[match->a], of_a);
    *minus = CP_COPY(arena, int32_t, cores->item + start[match->b], of_b);
    cp_random_shuffle(&random, *plus, of_a);
    cp_random_shuffle(&random, *minus, of_b);
    return CP_MIN(of_a, of_b);
}

static cp_dense technical_scatter(cp_arena *arena, const cp_sparse *x, const cp_members *cores,
                                  const cp_matching *matching, const cp_random *random)
{
    scatter gaps = scatter_new(arena, x->cols);
    for (int64_t m = 0; m < matching->matches; m++) {
        int32_t *plus, *minus;
        const int64_t pairs = cp_pair_cells(arena, cores, &matching->match[m],
                                            cp_random_fork(random, (uint64_t)m), &plus, &minus);
        for (int64_t j = 0; j < pairs; j++) {
            float *row = next_row(&gaps);
            add_row(row, x, plus[j], 1);
            add_row(row, x, minus[j], -1);
        }
        cp_release(plus);
        cp_release(minus);
        cp_progress("pairing cells", m + 1, matching->matches);
    }
    flush(&gaps);
    return gaps.sum;
}

static cp_dense total_scatter(cp_arena *arena, const cp_sparse *x, const float *centre)
{
    scatter spread = scatter_new(arena, x->cols);
    for (int64_t r = 0; r < x->rows; r++) {
        float *row = next_row(&spread);
        for (int64_t c = 0; c < x->cols; c++)
            row[c] = -centre[c];
        add_row(row, x, r, 1);
    }
    flush(&spread);
    return spread.sum;
}

/* The confident cells in memory, with their clusters; all cells if none is confident. */
static cp_status gather_cores(cp_arena *arena, const cp_correction_input *input, cp_sparse *x,
                              int32_t **cluster)
{
    const int64_t cells = input->values->rows;
    bool *confident = CP_NEW(arena, bool, cells);
    *cluster = CP_RAW(arena, int32_t, cells);
    memset(*cluster, -1, (size_t)cells * sizeof **cluster);
    int64_t count = 0;
    for (int64_t i = 0; i < cells; i++)
        if ((confident[i] = input->core[i] >= 0))
            (*cluster)[count++] = input->core[i];
    return cp_rows_gather(
        arena, count ? cp_rows_keep_rows(arena, input->values, confident) : input->values, x);
}

cp_status cp_correct_published(cp_arena *arena, const cp_correction_input *input,
                               const cp_correction_options *options, const cp_matching *matching,
                               cp_correction *out)
{
    cp_arena *scratch = cp_arena_new(arena);
    cp_pca_result plain;
    const cp_pca_options unscaled = {.components = options->dimensions};
    CP_TRY(cp_pca(arena, input->values, &unscaled, input->random, &plain));
    *out = (cp_correction){.scaling = plain.scaling,
                           .uncorrected = plain.scores,
                           .total_variance = plain.total_variance};

    cp_sparse x;
    int32_t *cluster;
    double *mean, *variance;
    CP_TRY(gather_cores(scratch, input, &x, &cluster));
    CP_TRY(cp_column_moments(scratch, cp_rows_of(scratch, &x), &mean, &variance));
    float *centre = CP_RAW(scratch, float, x.cols);
    for (int64_t c = 0; c < x.cols; c++)
        centre[c] = (float)mean[c];
    const cp_members cores =
        cp_group_members(scratch, cluster, x.rows, (int32_t)matching->clusters);
    const cp_dense total = total_scatter(scratch, &x, centre);
    const cp_dense technical = technical_scatter(scratch, &x, &cores, matching, &input->random);
    CP_TRY(cp_solve_correction(arena, &total, &technical, options->strength, options->dimensions,
                               true, out));
    cp_arena_free(scratch);
    return cp_project(arena, input->values, &out->scaling, &out->vectors, &out->embedding);
}
