#include "compare/frames.h"
#include "program/filter.h"

static cp_status prepare(cp_job *job, void *context)
{
    cp_compare_request *request = context;
    request->adjust = cp_split_commas(job->arena, &request->adjust);
    request->categories = cp_split_commas(job->arena, &request->categories);
    return CP_OK;
}

static cp_status compare(cp_job *job, cp_block *block, void *request)
{
    (void)job;
    return cp_put_comparison(block, request);
}

int main(int argc, char **argv)
{
    cp_compare_request request = {.options = CP_COMPARE_DEFAULTS};
    cp_compare_options *o = &request.options;
    const cp_option options[] = {
        {"by", 0, CP_TEXT(&request.by, "COLUMN"),
         "the cell column with the conditions, or with numbers such as age (default batch)"},
        {"reference", 0, CP_TEXT(&request.reference, "NAME"),
         "the condition that the others are compared with (default the control, else the first)"},
        {"clusters", 0, CP_TEXT(&request.clusters, "COLUMN"),
         "clusters or cell types (default cluster)"},
        {"sample", 0, CP_TEXT(&request.sample, "COLUMN"), "the replicates (default batch)"},
        {"pair", 0, CP_TEXT(&request.pair, "COLUMN"),
         "pair the conditions by this column, such as donor; it then gives the replicates"},
        {"adjust", 0, CP_LIST(&request.adjust, "COLUMN,..."),
         "covariates of the samples, such as sex,age,chemistry"},
        {"categories", 0, CP_LIST(&request.categories, "COLUMN,..."),
         "take the numbers in these columns as labels, not as a slope"},
        {"auto", 0, CP_FLAG(&request.automatic),
         "follow the columns condition and donor, and pass on what cannot be tested"},
        {"keep-apart", 0, CP_FLAG(&o->keep_apart),
         "test each cluster alone, even if it is a state of another"},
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
        {"fdr", 0, CP_FRACTION(&o->fdr), "adjusted p-value at which a change counts as found"},
        {0},
    };
    const cp_filter filter = {
        .name = "compare",
        .summary = "find what differs between conditions: cell types, their shares and their genes",
        .description =
            "Takes merged, clustered cells. Samples are the replicates, never cells: raw counts "
            "are summed over each sample's cells in a cluster (pseudobulk), and tested as in "
            "edgeR. Without two samples a side there are fold changes but no p-values. If the "
            "sides differ in sequencing depth, a finding must also hold at equal depth.\n\n"
            "Every table names the direction in its column contrast: with \"stim vs ctrl\", a "
            "positive fold change is higher in stim. A numeric --by gives a change per unit.\n\n"
            "`show compare` has a row for each contrast and cluster:\n\n"
            "    cluster, status          shared, changed state, specific or undetermined\n"
            "    specific_to              the side that has it, if specific\n"
            "    reference, condition     the two sides\n"
            "    cells_*, share_*         for each side; the mean share of its samples\n"
            "    log2_fold_change, p, p_adjusted      of the group's share\n"
            "    genes_tested, genes_up, genes_down\n"
            "    evidence                 the reason for the status\n"
            "    group                    the clusters tested together, such as 3+7\n"
            "    contrast, residual_df\n\n"
            "`show compare_genes` has each group's genes, best first:\n\n"
            "    cluster, id, name, reference, condition, log2_fold_change,\n"
            "    cpm_reference, cpm_condition, statistic, p, p_adjusted, contrast\n\n"
            "`show compare_shares` has each group's cells and share in each sample, and `show "
            "compare_design` the columns that were used.",
        .example = "compare --by condition --pair donor < clustered.cells | show compare\n"
                   "compare --by condition --adjust sex,age < clustered.cells | show compare_genes",
        .options = options,
        .reads = CP_FRAMES(CP_EXPRESSION_FRAMES, "obs/*", CP_UNS_QC "/*"),
        .writes =
            CP_FRAMES(CP_UNS_COMPARE "/*", CP_UNS_COMPARE_GENES "/*", CP_UNS_COMPARE_SHARES "/*",
                      CP_UNS_COMPARE_DESIGN "/*", CP_UNS_COMPARE_RESIDUALS),
        .prepare = prepare,
        .each_block = compare,
        .context = &request,
    };
    return cp_filter_run(&filter, argc, argv);
}
