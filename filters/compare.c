#include "compare/frames.h"
#include "program/filter.h"

static cp_status compare(cp_job *job, cp_block *block, void *request)
{
    (void)job;
    return cp_put_comparison(block, request);
}

int main(int argc, char **argv)
{
    cp_compare_request request = {
        .by = "batch", .clusters = "cluster", .sample = "batch", .options = CP_COMPARE_DEFAULTS};
    cp_compare_options *o = &request.options;
    const cp_option options[] = {
        {"by", 0, CP_TEXT(&request.by, "COLUMN"), "the cell column that holds the conditions"},
        {"reference", 0, CP_TEXT(&request.reference, "NAME"),
         "the condition that each other one is set against (default the first)"},
        {"clusters", 0, CP_TEXT(&request.clusters, "COLUMN"), "clusters or cell types"},
        {"sample", 0, CP_TEXT(&request.sample, "COLUMN"), "the replicates"},
        {"pair", 0, CP_TEXT(&request.pair, "COLUMN"),
         "pair the conditions by this column, such as donor; it then gives the replicates"},
        {"modality", 0, CP_TEXT(&request.modality, "NAME"),
         "the features to compare (default those analysed)"},
        {"ratio", 0, CP_REAL(&o->ratio, 1e-6, 0.99),
         "a cluster is shared if its smaller share is this much of its larger"},
        {"likeness", 0, CP_FRACTION(&o->likeness),
         "clusters whose markers are this alike may be one type"},
        {"min-cells", 0, CP_COUNT(&o->least_cells),
         "cells that a sample needs in a cluster to join its gene tests"},
        {"min-count", 0, CP_AMOUNT(&o->least_count),
         "count that a gene needs in a sample of median depth"},
        {"fdr", 0, CP_FRACTION(&o->fdr), "adjusted p-value at which genes count as up or down"},
        {0},
    };
    const cp_filter filter = {
        .name = "compare",
        .summary = "tell which clusters conditions share, and how their shares and genes differ",
        .description =
            "Takes an integrated, clustered block. A cluster is shared if both sides have it. It "
            "is specific if one side lacks it and neither chance, one odd sample nor a failed "
            "integration explains that. Otherwise it is undetermined.\n\n"
            "Samples are the replicates, never cells: raw counts are summed over each sample's "
            "cells in a cluster, and given a quasi-likelihood test. Without two samples a side "
            "there are effect sizes and no p-values. Fold changes are of the condition over the "
            "reference.\n\n"
            "`show compare` has a row for each condition and cluster:\n\n"
            "    cluster, status          shared, specific or undetermined\n"
            "    specific_to              the side that has it, if specific\n"
            "    reference, condition     the two sides\n"
            "    cells_*, share_*         for each side; the mean share of its samples\n"
            "    log2_fold_change, p, p_adjusted      of the share\n"
            "    genes_tested, genes_up, genes_down\n"
            "    evidence                 the reason for the status\n\n"
            "`show compare_genes` has each cluster's genes by rising p, or else by falling size "
            "of the fold change; p is adjusted over all clusters:\n\n"
            "    cluster, id, name, reference, condition, log2_fold_change,\n"
            "    cpm_reference, cpm_condition, statistic, p, p_adjusted",
        .example = "compare --by batch < clustered.cells | show compare\n"
                   "annotate --on batch samples.tsv < clustered.cells |\n"
                   "    compare --by condition --reference ctrl --pair donor | show compare_genes",
        .options = options,
        .reads = CP_FRAMES(CP_EXPRESSION_FRAMES, "obs/*"),
        .writes = CP_FRAMES(CP_UNS_COMPARE "/*", CP_UNS_COMPARE_GENES "/*"),
        .each_block = compare,
        .context = &request,
    };
    return cp_filter_run(&filter, argc, argv);
}
