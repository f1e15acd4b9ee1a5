#include "evaluate/external_frames.h"
#include "evaluate/frames.h"
#include "program/filter.h"

typedef struct {
    cp_metrics_request request;
    cp_words tables;
    cp_external_embeddings external;
} settings;

static cp_status prepare(cp_job *job, void *context)
{
    settings *s = context;
    if (!s->request.label && (s->request.ignored.count || s->request.specific.count))
        return cp_misuse("--ignore and --specific need --label");
    s->request.embeddings = cp_split_commas(job->arena, &s->request.embeddings);
    CP_TRY(cp_read_external_embeddings(job->arena, &s->tables, &s->external));
    s->request.external = s->external.names;
    return CP_OK;
}

static cp_status judge(cp_job *job, cp_block *block, void *context)
{
    const settings *s = context;
    CP_TRY(cp_attach_external_embeddings(&s->external, block));
    CP_TRY(cp_put_metrics(block, &s->request, cp_job_random(job, block)));
    cp_detach_external_embeddings(&s->external, block);
    return CP_OK;
}

int main(int argc, char **argv)
{
    settings s = {
        .request = {.batch = "batch", .pseudotime = "pseudotime", .options = CP_SCORE_DEFAULTS}};
    cp_metrics_request *r = &s.request;
    const cp_option options[] = {
        {"label", 0, CP_TEXT(&r->label, "COLUMN"), "the known cell types"},
        {"clusters", 0, CP_TEXT(&r->clusters, "COLUMN"),
         "the clusters to judge (default the best of Leiden at resolutions 0.2 to 2)"},
        {"batch", 0, CP_TEXT(&r->batch, "COLUMN"), "the groups that should mix"},
        {"ignore", 0, CP_LIST(&r->ignored, "LABEL"), "treat these cells as unlabelled"},
        {"specific", 0, CP_LIST(&r->specific, "LABEL"),
         "a condition-specific type (default those in one batch only)"},
        {"embedding", 0, CP_LIST(&r->embeddings, "NAME,..."),
         "the embeddings to judge (default the newest)"},
        {"all", 0, CP_FLAG(&r->all), "judge every embedding but layouts such as UMAP"},
        {"table", 0, CP_PATHS(&s.tables, "[NAME=]FILE"),
         "also judge the embedding in a TSV or CSV of barcode, perhaps batch, and numbers"},
        {"before", 0, CP_TEXT(&r->before, "NAME"),
         "the uncorrected embedding, for pcr_batch (default uncorrected, else pca)"},
        {"pseudotime", 0, CP_TEXT(&r->pseudotime, "COLUMN"), "the inferred time"},
        {"true-time", 0, CP_TEXT(&r->true_time, "COLUMN"), "a reference time, for pos and kendall"},
        {"time-alone", 0, CP_TEXT(&r->time_alone, "COLUMN"),
         "the time inferred in each batch alone, for pearson"},
        {"perplexity", 0, CP_INT(&r->options.perplexity, 2, 300), "of LISI's weights"},
        {"neighbors", 'k', CP_INT(&r->options.neighbours, 2, 500),
         "for specificity, connectivity and Leiden"},
        {"sample-above", 0, CP_WHOLE(&r->options.sample_above),
         "sample silhouettes and kBET above this many cells, and Leiden above 5 times as many"},
        {"exact", 0, CP_FLAG(&r->options.exact),
         "neither sample nor search approximately; time then grows with the square of the cells"},
        {0},
    };
    const cp_filter filter = {
        .name = "metrics",
        .summary = "score how well an embedding mixes batches and keeps cell types",
        .description =
            "`show metrics` prints metric, value and embedding. Higher is better, and NA is "
            "undefined. Without --label it gives pcr_batch and ilisi. With it, unlabelled cells "
            "are left out first, and it gives the scMC paper's 16 metrics, and ami:\n\n"
            "    batch     pcr_batch batch_asw ilisi kbet graph_connectivity\n"
            "    biology   label_asw isolated_label_f1 isolated_label_silhouette clisi\n"
            "              nmi ari jaccard purity silhouette specificity lisi_f1\n\n"
            "Each specific type also gets specificity:LABEL. With several embeddings, each gets "
            "batch_score, biology_score and overall: its mean rank, from 1 for the worst. "
            "--true-time adds pos and kendall, and --time-alone adds pearson:BATCH.\n\n"
            "The cell columns ilisi and clisi hold the effective number of batches and of labels "
            "around each cell, in the first embedding. `show lisi` prints their medians: cluster, "
            "cells, ilisi, clisi, embedding. Its groups are those of --clusters, else the column "
            "cluster, else the labels.",
        .example = "metrics --label type < joint.cells | show metrics\n"
                   "metrics --label type --all --table harmony.tsv < joint.cells | show metrics\n"
                   "load theirs.h5ad | metrics --batch sample --label type --all | show metrics",
        .options = options,
        .uses_seed = true,
        .reads = CP_FRAMES("obs/*", "obsm/*"),
        .writes = CP_FRAMES(CP_UNS_METRICS "/*", CP_UNS_LISI "/*", CP_OBS_ILISI, CP_OBS_CLISI),
        .prepare = prepare,
        .each_block = judge,
        .context = &s,
    };
    return cp_filter_run(&filter, argc, argv);
}
