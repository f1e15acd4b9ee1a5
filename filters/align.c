#include "integrate/align.h"
#include "program/filter.h"

static cp_status align_block(cp_job *job, cp_block *block, void *options)
{
    bool *matched;
    cp_dense points;
    cp_labels batches;
    CP_TRY(cp_get_flags(block, "obs/matched", &matched));
    CP_TRY(cp_get_embedding(block, "X_eigcorrect", &points));
    CP_TRY(cp_get_batches(block, &batches));
    const cp_dense aligned = cp_align(block->scratch, &points, &batches, matched, options,
                                      cp_random_seed((uint64_t)job->seed, ""));
    cp_put_dense(block, "obsm/X_align", &aligned)->role = CP_ROLE_EMBEDDING;
    cp_note("aligned %lld cells of %d batches", (long long)block->cells, batches.levels);
    return CP_OK;
}

int main(int argc, char **argv)
{
    cp_align_options align = CP_ALIGN_DEFAULTS;
    const cp_option options[] = {
        {"centres", 0, CP_INT(&align.centres, 2, 1000), "at most this many, and one for 30 cells"},
        {"rounds", 0, CP_INT(&align.rounds, 1, 100), "of assigning cells and removing offsets"},
        {"sharpness", 0, CP_REAL(&align.sharpness, 0, 40),
         "how fast a cell's weight falls with its angle to a centre"},
        {"shrinkage", 0, CP_AMOUNT(&align.shrinkage), "an offset from this many cells is halved"},
        {0},
    };
    const cp_filter filter = {
        .name = "align",
        .summary = "remove the batch offsets that differ between cell types",
        .example = "eigcorrect < matched.cells | align | show embedding",
        .options = options,
        .draws = true,
        .reads = CP_FRAMES("obs/batch", "obs/matched", "obsm/X_eigcorrect"),
        .writes = CP_FRAMES("obsm/X_align"),
        .each_block = align_block,
        .context = &align,
    };
    return cp_filter_run(&filter, argc, argv);
}
