#include "expression/normalize.h"
#include "program/filter.h"

#include <string.h>

enum { WITHIN_CELL, WITHIN_PROTEIN };

typedef struct {
    double target;
    int clr;
} settings;

static cp_status normalize_matrix(cp_block *block, const char *modality, const settings *options)
{
    const char *sizes = CP_NAME(block, CP_OBS_SIZE("%s"), modality);
    const cp_rows *counts;
    cp_dense factors;
    CP_TRY(cp_get_counts(block, modality, &counts));
    if (!strcmp(modality, "protein")) {
        const bool by_protein = options->clr == WITHIN_PROTEIN;
        CP_TRY(cp_clr_centres(block->scratch, counts, by_protein, &factors));
        cp_put_dense(block, by_protein ? CP_VAR_CLR_CENTRE("protein") : sizes, &factors)->role =
            CP_ROLE_CLR;
        cp_note("%s: protein by CLR within each %s", block->name, by_protein ? "protein" : "cell");
        return CP_OK;
    }
    int64_t empty;
    CP_TRY(cp_size_factors(block->scratch, counts, options->target, &factors, &empty));
    cp_put_dense(block, sizes, &factors)->role = CP_ROLE_LOG1P;
    cp_note("%s: %s of %lld cells scaled to %g counts and logged%s", block->name, modality,
            (long long)block->cells, options->target,
            empty ? CP_NAME(block, "; %lld without counts stay zero", (long long)empty) : "");
    return CP_OK;
}

static cp_status normalize_block(cp_job *job, cp_block *block, void *options)
{
    (void)job;
    const char *any;
    CP_TRY(cp_find_modality(block, NULL, &any));
    const cp_words modalities = cp_block_list(block, "X/");
    for (int64_t m = 0; m < modalities.count; m++) {
        const char *modality = modalities.item[m];
        if (cp_is_normalized(block, modality))
            cp_note("%s: %s is already normalised, and is left as it is", block->name, modality);
        else if (strcmp(modality, "unmapped") != 0)
            CP_TRY(normalize_matrix(block, modality, options));
    }
    return CP_OK;
}

static cp_status declare_sizes(cp_job *job, void *options)
{
    (void)options;
    static const char *const modalities[] = {"rna", "protein", "peaks", "activity"};
    for (int m = 0; m < CP_LENGTH(modalities); m++)
        cp_job_writes(job, CP_OBS_SIZE("%s"), modalities[m]);
    return CP_OK;
}

int main(int argc, char **argv)
{
    settings chosen = {.target = 10000, .clr = WITHIN_CELL};
    const cp_option options[] = {
        {"target", 0, CP_REAL(&chosen.target, 1e-3, 1e9), "scale each cell to this many counts"},
        {"clr", 0, CP_CHOICE(&chosen.clr, "cell|protein"),
         "centre the logs of proteins within each cell, or within each protein"},
        {0},
    };
    const cp_filter filter = {
        .name = "normalize",
        .summary = "put counts on a log scale, free of sequencing depth",
        .description =
            "Makes cells of different depth comparable. A count x in a cell with total T stands "
            "for ln(1 + 10000 x / T), as in Seurat's LogNormalize. For ATAC peaks that is the TF "
            "of TF-IDF, and pca and eigcorrect apply the IDF. Proteins get the centred log ratio "
            "(CLR): ln(1 + x) less its mean in the cell.\n\n"
            "The counts stay in the stream. normalize adds only a factor for each cell, the "
            "column size_MODALITY, which later stages apply as they read; so normalising twice "
            "changes nothing. Values that were loaded on a log scale are left alone.",
        .example = "load sample/ | normalize | show matrix",
        .options = options,
        .reads = CP_FRAMES("X/*"),
        .writes = CP_FRAMES(CP_VAR_CLR_CENTRE("protein")),
        .prepare = declare_sizes,
        .each_block_parallel = normalize_block,
        .context = &chosen,
    };
    return cp_filter_run(&filter, argc, argv);
}
