#include "markers/frames.h"
#include "program/filter.h"

static cp_status prepare(cp_job *job, void *context)
{
    (void)job;
    const cp_marker_request *request = context;
    if (request->against && cp_words_find(&request->groups, request->against) >= 0)
        return cp_misuse("\"%s\" cannot be tested against itself", request->against);
    return CP_OK;
}

static cp_status find_markers(cp_job *job, cp_block *block, void *request)
{
    (void)job;
    return cp_put_markers(block, request);
}

int main(int argc, char **argv)
{
    cp_marker_request request = {.options = CP_MARKER_DEFAULTS};
    cp_marker_options *o = &request.options;
    const cp_option options[] = {
        {"by", 0, CP_TEXT(&request.by, "COLUMN"),
         "the cell column of the groups (default cluster, or else the newest clusters)"},
        {"group", 0, CP_LIST(&request.groups, "NAME"), "test only this group; may be repeated"},
        {"against", 0, CP_TEXT(&request.against, "NAME"), "compare with this group, not the rest"},
        {"rank", 0, CP_CHOICE(&o->rank, "specificity|statistic"), "what puts a marker first"},
        {"test", 0, CP_CHOICE(&o->test, "wilcoxon|bimodal"),
         "the rank-sum test, or the scMC paper's likelihood-ratio test"},
        {"modality", 0, CP_LIST(&request.modalities, "NAME"),
         "test only this modality, such as rna, protein or peaks; may be repeated"},
        {"direction", 0, CP_CHOICE(&o->direction, "up|down|both"),
         "list features that are higher in the group, lower, or either"},
        {"min-share", 0, CP_FRACTION(&o->least_share),
         "least share of cells that express the feature, on its higher side"},
        {"min-fold", 0, CP_AMOUNT(&o->least_fold), "least size of the log2 fold change"},
        {"max-p", 0, CP_FRACTION(&o->most_p), "greatest adjusted p-value"},
        {"all", 0, CP_FLAG(&o->all),
         "list every feature, whatever its direction, share, fold or p"},
        {"top", 0, CP_COUNT(&o->top), "list at most N features of a modality for each group"},
        {"exact", 0, CP_FLAG(&o->exact),
         "rank exactly above 20,000 cells too, where very close values otherwise count as ties"},
        {"memory", 0, CP_COUNT(&o->megabytes),
         "megabytes for exact ranks; a larger matrix is read several times (default 300, or 2700 "
         "for each million cells)"},
        {0},
    };
    const cp_filter filter = {
        .name = "markers",
        .summary = "find the genes, proteins or peaks that set each cluster apart",
        .description =
            "Lists the features that help to name each cluster, the most specific first. A "
            "cluster is compared with all other labelled cells, or with one other cluster, on "
            "normalised, uncorrected values. Features that some batch did not measure are left "
            "out.\n\n"
            "`show markers` prints these columns:\n\n"
            "    cluster, id, name, modality\n"
            "    log2_fold_change      of the cluster over the other cells\n"
            "    share_in, share_out   of the cells with a value above 0\n"
            "    statistic             z for wilcoxon; chi-squared for bimodal\n"
            "    p, p_adjusted         two-sided; Benjamini-Hochberg\n"
            "    auc                   1 if the feature alone tells the cluster; 0.5 is chance\n"
            "    specificity           the rise over the other cells, times the share of\n"
            "                          the cluster's level that the closest clusters lack\n"
            "    closest               the other cluster in which the feature is highest\n"
            "    log2_fold_closest     the fold change over that cluster\n\n"
            "The clusters were drawn from the same values, and cells are not independent, so the "
            "p-values are too small. To test conditions, use compare.",
        .example =
            "markers --top 10 < clustered.cells | show markers\n"
            "markers --by type --group NK --against 'CD8 T' --direction both < typed.cells |\n"
            "    show markers",
        .options = options,
        .reads = CP_FRAMES(CP_EXPRESSION_FRAMES, "obs/*"),
        .writes =
            CP_FRAMES(CP_UNS_MARKERS "/*", CP_UNS_MARKERS_TEST "/*", CP_VAR_MARKER_TESTED("*")),
        .prepare = prepare,
        .each_block = find_markers,
        .context = &request,
    };
    return cp_filter_run(&filter, argc, argv);
}
