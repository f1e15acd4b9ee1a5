/* A small but whole filter. Copy it into filters/ and run make: see man/extending.md. */
#include "program/filter.h"

/* Called on several threads at once, each with rows of its own. */
static void score_rows(const cp_chunk *chunk, void *context)
{
    double *share = context;
    const cp_sparse *x = &chunk->x;
    for (int64_t row = 0; row < x->rows; row++) {
        double top = 0, total = 0;
        for (int64_t at = x->start[row]; at < x->start[row + 1]; at++) {
            top = CP_MAX(top, x->value[at]);
            total += x->value[at];
        }
        share[chunk->first + row] = total > 0 ? top / total : 0;
    }
}

static cp_status score_cells(cp_job *job, cp_block *block, void *context)
{
    (void)job;
    const char *const *modality = context;
    const cp_rows *counts;
    CP_TRY(cp_get_counts(block, *modality, &counts));
    double *share = CP_NEW(block->scratch, double, block->cells);
    CP_TRY(cp_rows_each(counts, score_rows, share));
    cp_put_doubles(block, "obs/dominance", share, block->cells, 1);
    cp_note("%s: scored %lld cells", block->name, (long long)block->cells);
    return CP_OK;
}

int main(int argc, char **argv)
{
    const char *modality = "rna";
    const cp_option options[] = {
        {"modality", 0, CP_TEXT(&modality, "NAME"), "the counts to score"},
        {0},
    };
    const cp_filter filter = {
        .name = "dominance",
        .summary = "give each cell the share of its counts that its top gene has",
        .example = "load sample/ | dominance | pick --where 'dominance<0.5'",
        .options = options,
        .reads = CP_FRAMES("X/*"),
        .writes = CP_FRAMES("obs/dominance"),
        .each_block = score_cells,
        .context = &modality,
    };
    return cp_filter_run(&filter, argc, argv);
}
