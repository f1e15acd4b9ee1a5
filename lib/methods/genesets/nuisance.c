#include "genesets/nuisance.h"

#include "compare/design.h"
#include "linalg/moments.h"

static void add_products(const cp_chunk *chunk, const void *context, double *sums)
{
    const cp_design *d = context;
    const cp_sparse *x = &chunk->x;
    for (int64_t t = 0; t < d->terms; t++)
        for (int64_t r = 0; r < x->rows; r++) {
            const double term = d->term[t * d->samples + chunk->first + r];
            for (int64_t e = x->start[r]; e < x->start[r + 1]; e++)
                sums[t * x->cols + x->index[e]] += term * x->value[e];
        }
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
    const double degrees = cp_residual_degrees(scratch, &d, NULL);
    double *share = *out = CP_NEW(arena, double, genes), *mean, *variance;
    if (d.terms > 0 && degrees > 0 && genes > 0) {
        double *products = cp_new_sums(scratch, d.terms * genes);
        CP_TRY(cp_column_moments(scratch, values, &mean, &variance));
        CP_TRY(cp_rows_sum(values, add_products, &d, products, d.terms * genes));
        for (int64_t t = 0; t < d.terms; t++) {
            double squares = 0;
            for (int64_t i = 0; i < cells; i++)
                squares += term[t * cells + i] * term[t * cells + i];
            for (int64_t g = 0; g < genes; g++)
                share[g] += products[t * genes + g] * products[t * genes + g] / squares;
        }
        for (int64_t g = 0; g < genes; g++)
            share[g] = variance[g] > 0 ? (share[g] / variance[g] - d.terms) / degrees : 0;
    }
    cp_arena_free(scratch);
    return CP_OK;
}
