#include "base/number.h"
#include "expression/quality.h"
#include "linalg/moments.h"
#include "program/filter.h"
#include "stream/subset.h"

#include <string.h>

static const struct {
    const char *option, *column, *reason;
} limits[CP_QUALITY_LIMITS] = {
    [CP_MIN_GENES] = {"min-genes", "min_genes", "few_features"},
    [CP_MAX_GENES] = {"max-genes", "max_genes", "many_features"},
    [CP_MIN_COUNTS] = {"min-counts", "min_counts", "low_counts"},
    [CP_MAX_COUNTS] = {"max-counts", "max_counts", "high_counts"},
    [CP_MAX_MITO] = {"max-mito", "max_mito", "high_mito"},
    [CP_MAX_MADS] = {"mads", "mads", "outliers"},
};

typedef struct {
    double limit[CP_QUALITY_LIMITS];
    int min_cells;
    const char *modality;
} settings;

/* A sample sheet's columns become cell columns, and so can give each batch its own limits. */
static cp_status take_own_limits(cp_block *block, settings *own)
{
    for (int l = 0; !block->pooled && l < CP_QUALITY_LIMITS; l++) {
        const char *name = CP_NAME(block, "obs/%s", limits[l].column), **text;
        if (!cp_block_find(block, name))
            continue;
        CP_TRY(cp_get_text(block, name, &text));
        bool sound = !*text[0] || cp_parse_number(text[0], &own->limit[l]);
        for (int64_t i = 1; i < block->cells; i++)
            sound &= !strcmp(text[i], text[0]);
        if (!sound)
            return cp_fail("column %s must hold one number for all of %s", limits[l].column,
                           cp_block_title(block));
    }
    return CP_OK;
}

static cp_status flag_rare(cp_block *block, const char *modality, int min_cells, int32_t *count)
{
    const cp_rows *counts;
    double *cells;
    CP_TRY(cp_get_rows(block, CP_NAME(block, "X/%s", modality), &counts));
    CP_TRY(cp_column_entries(block->scratch, counts, &cells));
    bool *rare = CP_NEW(block->scratch, bool, counts->cols);
    for (int64_t i = 0; i < counts->cols; i++)
        *count += rare[i] = cells[i] < min_cells;
    cp_put_flags(block, CP_NAME(block, "var/%s/rare", modality), rare, counts->cols);
    return CP_OK;
}

static cp_status measure(cp_block *block, const char *modality, const double *limit,
                         cp_quality *out)
{
    const cp_rows *counts;
    const char **names;
    if (limit[CP_MIN_COUNTS] > 0 || limit[CP_MAX_COUNTS] >= 0 || limit[CP_MAX_MITO] >= 0)
        CP_TRY(cp_get_counts(block, modality, &counts));
    else
        CP_TRY(cp_get_rows(block, CP_NAME(block, "X/%s", modality), &counts));
    CP_TRY(cp_get_text(block, CP_NAME(block, "var/%s/name", modality), &names));
    CP_TRY(cp_measure_quality(block->scratch, counts, names, out));
    if (limit[CP_MAX_MITO] >= 0 && !out->mito_features)
        cp_warn("%s: no gene's name starts with MT- or mt:, so the mitochondrial limit drops "
                "nothing",
                block->name);
    cp_put_doubles(block, "obs/total_counts", out->total, block->cells, 1);
    cp_put_ints(block, "obs/n_features", out->genes, block->cells, 1);
    cp_put_doubles(block, "obs/percent_mito", out->mito_percent, block->cells, 1);
    return CP_OK;
}

static cp_status filter_cells(cp_job *job, cp_block *block, void *context)
{
    (void)job;
    settings own = *(const settings *)context;
    const char *modality, *causes = "";
    cp_quality quality;
    int32_t failed[CP_QUALITY_LIMITS], rare = 0;
    CP_TRY(take_own_limits(block, &own));
    CP_TRY(cp_find_modality(block, own.modality, &modality));
    CP_TRY(measure(block, modality, own.limit, &quality));
    CP_TRY(cp_keep_cells(block, cp_judge_quality(block->scratch, &quality, own.limit, failed)));
    for (int l = 0; l < CP_QUALITY_LIMITS; l++)
        if (failed[l])
            causes = CP_NAME(block, "%s; --%s %g drops %d", causes, limits[l].option, own.limit[l],
                             failed[l]);
    if (!block->cells)
        return cp_fail("no cell of %s passes%s", cp_block_title(block), causes);
    CP_TRY(flag_rare(block, modality, own.min_cells, &rare));

    cp_put_text(block, "uns/qc/batch", &block->name, 1);
    const int32_t cells_in = (int32_t)quality.cells, cells_kept = (int32_t)block->cells;
    cp_put_ints(block, "uns/qc/cells_in", &cells_in, 1, 1);
    cp_put_ints(block, "uns/qc/cells_kept", &cells_kept, 1, 1);
    for (int l = 0; l < CP_QUALITY_LIMITS; l++)
        cp_put_ints(block, CP_NAME(block, "uns/qc/%s", limits[l].reason), &failed[l], 1, 1);
    cp_put_ints(block, "uns/qc/rare_features", &rare, 1, 1);
    cp_note("%s: kept %lld of %lld cells%s; flagged %d features seen in under %d cells",
            block->name, (long long)block->cells, (long long)quality.cells, causes, rare,
            own.min_cells);
    return CP_OK;
}

int main(int argc, char **argv)
{
    settings chosen = {.limit = {200, -1, 0, -1, -1, -1}, .min_cells = 3};
    double *limit = chosen.limit;
    const cp_option options[] = {
        {"min-genes", 0, CP_AMOUNT(&limit[CP_MIN_GENES]), "drop cells with fewer genes detected"},
        {"max-genes", 0, CP_AMOUNT(&limit[CP_MAX_GENES]), "drop cells with more genes detected"},
        {"min-counts", 0, CP_AMOUNT(&limit[CP_MIN_COUNTS]), "drop cells with a lower total count"},
        {"max-counts", 0, CP_AMOUNT(&limit[CP_MAX_COUNTS]), "drop cells with a higher total count"},
        {"max-mito", 0, CP_REAL(&limit[CP_MAX_MITO], 0, 100),
         "drop cells with a higher percentage of mitochondrial counts"},
        {"mads", 0, CP_REAL(&limit[CP_MAX_MADS], 0.1, 100),
         "then drop cells this many median absolute deviations from their batch's median in log "
         "total or log genes, or above it in mitochondrial share; 5 is usual"},
        {"min-cells", 0, CP_WHOLE(&chosen.min_cells), "flag genes seen in fewer cells as rare"},
        {"modality", 0, CP_TEXT(&chosen.modality, "NAME"), "the matrix to judge by (default rna)"},
        {0},
    };
    const cp_filter filter = {
        .name = "qc",
        .summary = "drop poor cells, and flag rare genes",
        .description =
            "Cells outside a limit are removed. Rare genes are only flagged, in the feature "
            "column rare, and hvg passes over them: their counts stay, since a gene that is rare "
            "in one batch may mark a type in another.\n\n"
            "qc writes the cell columns total_counts, n_features and percent_mito, and the table "
            "qc, which counts each batch's dropped cells under the first limit that they broke. "
            "Mitochondrial genes are those whose names start with MT- or mt:, in any case.\n\n"
            "A sample sheet can give each sample its own limits: the columns min_genes, "
            "max_genes, min_counts, max_counts, max_mito and mads override the options.",
        .example = "load ctrl/ stim/ | qc --max-mito 10 --mads 5 | show qc",
        .options = options,
        .reads = CP_FRAMES("*"),
        .writes = CP_FRAMES("obs/total_counts", "obs/n_features", "obs/percent_mito", "var/*/rare",
                            "uns/qc/*"),
        .each_block = filter_cells,
        .context = &chosen,
    };
    return cp_filter_run(&filter, argc, argv);
}
