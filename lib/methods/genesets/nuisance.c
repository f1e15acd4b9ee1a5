#include "genesets/nuisance.h"

#include "compare/design.h"

/* A gene's sums stand together: of its values, of their squares, and their product with each term.
 */
enum { SUM, SQUARES, PRODUCTS };

static void add_products(const cp_chunk *chunk, const void *context, double *sums)
{
    const cp_design *d = context;
    const cp_sparse *x = &chunk->x;
    for (int64_t r = 0; r < x->rows; r++)
        for (int64_t e = x->start[r]; e < x->start[r + 1]; e++) {
            double *own = sums + (int64_t)x->index[e] * (PRODUCTS + d->terms);
            const double value = x->value[e];
            own[SUM] += value;
            own[SQUARES] += value * value;
            for (int64_t t = 0; t < d->terms; t++)
                own[PRODUCTS + t] += d->term[t * d->samples + chunk->first + r] * value;
        }
}

/* The terms are centred and orthogonal, so what they explain adds up. */
static double adjusted_r_squared(const cp_design *d, const double *term_squares, const double *sums)
{
    const double scatter = sums[SQUARES] - sums[SUM] * sums[SUM] / d->samples;
    if (!(scatter > 1e-11 * sums[SQUARES])) /* it varies by rounding alone */
        return 0;
    double explained = 0;
    for (int64_t t = 0; t < d->terms; t++)
        explained += sums[PRODUCTS + t] * sums[PRODUCTS + t] / term_squares[t];
    return (explained / scatter * (d->samples - 1) - d->terms) / cp_residual_degrees(NULL, d, NULL);
}

cp_status cp_explained_variance(cp_arena *arena, const cp_rows *values, double *term, int32_t terms,
                                double **out)
{
    cp_arena *scratch = cp_arena_new(arena);
    const int64_t cells = values->rows, genes = values->cols;
    cp_design d = {.samples = (int32_t)cells,
                   .blocks = 1,
                   .block = CP_NEW(scratch, int32_t, cells),
                   .terms = terms,
                   .term = term};
    cp_reduce_design(scratch, &d);
    *out = CP_NEW(arena, double, genes);
    if (d.terms > 0 && cp_residual_degrees(NULL, &d, NULL) > 0 && genes > 0) {
        const int64_t width = PRODUCTS + d.terms;
        double *sums = cp_new_sums(scratch, width * genes);
        double *term_squares = CP_NEW(scratch, double, d.terms);
        CP_TRY(cp_rows_sum(values, add_products, &d, sums, width * genes));
        for (int64_t at = 0; at < d.terms * cells; at++)
            term_squares[at / cells] += term[at] * term[at];
        for (int64_t g = 0; g < genes; g++)
            (*out)[g] = adjusted_r_squared(&d, term_squares, sums + g * width);
    }
    cp_arena_free(scratch);
    return CP_OK;
}
