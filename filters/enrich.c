#include "genesets/enrich_frames.h"
#include "program/filter.h"

typedef struct {
    const char *path;
    cp_enrich_request request;
} settings;

static cp_status prepare(cp_job *job, void *context)
{
    settings *s = context;
    return s->path ? cp_read_gene_lists(job->arena, s->path, &s->request.lists)
                   : cp_misuse("give the gene sets: --sets FILE");
}

static cp_status enrich(cp_job *job, cp_block *block, void *context)
{
    (void)job;
    return cp_put_enrichment(block, &((const settings *)context)->request);
}

int main(int argc, char **argv)
{
    settings s = {.request = {.least_genes = 5, .fdr = 0.05}};
    const cp_option options[] = {
        {"sets", 0, CP_PATH(&s.path, "FILE"), "the gene sets, as GMT or a table of set and gene"},
        {"from", 0, CP_CHOICE(&s.request.source, "auto|compare|markers"),
         "whose results to use; auto is compare if it has run"},
        {"min-genes", 0, CP_INT(&s.request.least_genes, 2, 2e9),
         "skip a set with fewer genes among those tested"},
        {"fdr", 0, CP_FRACTION(&s.request.fdr),
         "adjusted p-value at which a marker or a set counts as found"},
        {0},
    };
    const cp_filter filter = {
        .name = "enrich",
        .summary = "find the pathways that differ between conditions, or mark a cluster",
        .description =
            "After compare, it asks in each cluster whether a set's genes changed more than the "
            "other tested genes, as limma's camera does. After markers, it asks whether a "
            "cluster's markers hold more of the set than chance would. Both allow for a set's "
            "genes being correlated.\n\n"
            "`show enrichment` has each cluster's sets, best first:\n\n"
            "    cluster, set\n"
            "    contrast, direction   up with \"stim vs ctrl\" means higher in stim\n"
            "    genes                 of the set, among those tested\n"
            "    statistic\n"
            "    log2_fold_change      the mean of those genes, or of the markers among them\n"
            "    correlation           between the genes, as allowed for\n"
            "    p, p_adjusted         adjusted over all clusters of a contrast\n"
            "    top_genes             those that contribute most",
        .example = "compare --by condition < clustered.cells | enrich --sets hallmark.gmt |\n"
                   "    show enrichment",
        .options = options,
        .reads = CP_FRAMES("var/*", CP_UNS_COMPARE "/*", CP_UNS_COMPARE_GENES "/*",
                           CP_UNS_COMPARE_RESIDUALS, CP_UNS_MARKERS "/*"),
        .writes = CP_FRAMES(CP_UNS_ENRICHMENT "/*"),
        .prepare = prepare,
        .each_block = enrich,
        .context = &s,
    };
    return cp_filter_run(&filter, argc, argv);
}
