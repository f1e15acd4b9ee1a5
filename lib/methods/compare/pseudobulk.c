#include "compare/pseudobulk.h"

typedef struct {
    const int32_t *code;
    double *sums;
} tally;

static cp_status add_chunk(const cp_chunk *chunk, void *context)
{
    const tally *t = context;
    const cp_sparse *x = &chunk->x;
    for (int64_t r = 0; r < x->rows; r++) {
        const int32_t group = t->code[chunk->first + r];
        if (group < 0)
            continue;
        double *sums = t->sums + group * x->cols;
        for (int64_t e = x->start[r]; e < x->start[r + 1]; e++)
            sums[x->index[e]] += x->value[e];
    }
    return CP_OK;
}

/* One thread adds while the others decode, so the table, which can be large, exists once. */
cp_status cp_pseudobulk(cp_arena *arena, const cp_rows *counts, const int32_t *code, int32_t groups,
                        double **sums)
{
    if (groups * counts->cols > CP_MOST_SUMS)
        return cp_fail("%d groups by %lld features are too many to sum: use fewer groups", groups,
                       (long long)counts->cols);
    *sums = cp_alloc(arena, groups * counts->cols, sizeof **sums);
    return cp_rows_scan(counts, add_chunk, &(tally){code, *sums});
}

double cp_total(const double *values, int64_t count)
{
    double sum = 0;
    for (int64_t i = 0; i < count; i++)
        sum += values[i];
    return sum;
}
