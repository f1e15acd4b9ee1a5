#include "clean/qc_frames.h"
#include "program/filter.h"

static cp_status filter_cells(cp_job *job, cp_block *block, void *context)
{
    (void)job;
    return cp_control_quality(block, context);
}

static cp_status check_limits(cp_job *job, void *context)
{
    (void)job;
    const double *limit = ((const cp_qc_options *)context)->limit;
    for (int l = CP_MIN_GENES; l <= CP_MIN_COUNTS; l += 2)
        if (limit[l + 1] >= 0 && limit[l] > limit[l + 1])
            return cp_misuse("--%s %g is above --%s %g", cp_qc_limits[l].option, limit[l],
                             cp_qc_limits[l + 1].option, limit[l + 1]);
    return CP_OK;
}

int main(int argc, char **argv)
{
    cp_qc_options chosen = CP_QC_DEFAULTS;
    double *limit = chosen.limit;
    const cp_option options[] = {
        {"min-genes", 0, CP_AMOUNT(&limit[CP_MIN_GENES]),
         "drop cells with fewer genes detected (default: from the data)"},
        {"max-genes", 0, CP_AMOUNT(&limit[CP_MAX_GENES]), "drop cells with more genes detected"},
        {"min-counts", 0, CP_AMOUNT(&limit[CP_MIN_COUNTS]), "drop cells with a lower total count"},
        {"max-counts", 0, CP_AMOUNT(&limit[CP_MAX_COUNTS]), "drop cells with a higher total count"},
        {"max-mito", 0, CP_REAL(&limit[CP_MAX_MITO], 0, 100),
         "drop cells with a higher percentage of mitochondrial counts (default: from the data)"},
        {"no-auto", 0, CP_FLAG(&chosen.no_auto), "apply only the limits that are given"},
        {"mads", 0, CP_REAL(&limit[CP_MAX_MADS], 0.1, 100),
         "in place of the automatic limits, drop cells this many median absolute deviations from "
         "their batch's median in log total or log genes, or above it in mitochondrial share; 5 is "
         "usual"},
        {"min-cells", 0, CP_WHOLE(&chosen.min_cells), "flag genes seen in fewer cells as rare"},
        {"modality", 0, CP_TEXT(&chosen.modality, "NAME"),
         "the matrix to judge by (default as for hvg)"},
        {0},
    };
    const cp_filter filter = {
        .name = "qc",
        .summary = "drop poor cells, and flag rare genes",
        .description =
            "qc drops the cells that have too few genes or too high a mitochondrial share for "
            "their batch. Both limits come from the batch's own cells, so they suit a gene panel "
            "or ATAC as well as whole transcriptomes. Small cells with genes of their own, such "
            "as platelets and neutrophils, are kept, and so is a type rich in mitochondria. A "
            "limit that you give replaces the automatic one, and holds for every cell.\n\n"
            "qc writes the cell columns total_counts, n_features and percent_mito. The table qc "
            "gives each batch's limits, and counts its dropped cells under the first that they "
            "broke; plot qc draws them. Mitochondrial genes are those whose names start with MT- "
            "or mt:, in any case. Rare genes keep their counts, since one may mark a type in "
            "another batch: they are flagged in the feature column rare, and hvg passes over "
            "them.\n\n"
            "A sample sheet can give each sample its own limits: the columns min_genes, "
            "max_genes, min_counts, max_counts, max_mito and mads override the options. Batches "
            "that have been merged are still judged one by one.",
        .example = "load ctrl/ stim/ | qc | show qc\n"
                   "load heart/ | qc --max-mito 50 > heart.cells",
        .options = options,
        .paper = "--no-auto --min-genes 200",
        .reads = CP_FRAMES("*"),
        .writes = CP_FRAMES(CP_OBS_TOTAL_COUNTS, CP_OBS_N_FEATURES, CP_OBS_PERCENT_MITO,
                            CP_VAR_RARE("*"), CP_UNS_QC "/*", CP_UNS_QC_CELLS "/*"),
        .prepare = check_limits,
        .each_block_parallel = filter_cells,
        .context = &chosen,
    };
    return cp_filter_run(&filter, argc, argv);
}
