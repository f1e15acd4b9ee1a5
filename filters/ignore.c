#include "genesets/nuisance_frames.h"
#include "program/filter.h"

typedef struct {
    cp_words columns;
    double most_share;
} settings;

static cp_status prepare(cp_job *job, void *context)
{
    settings *s = context;
    s->columns = cp_split_commas(job->arena, &s->columns);
    return s->columns.count ? CP_OK : cp_misuse("say what to ignore, as in: --columns G1_S,G2_M");
}

static cp_status ignore(cp_job *job, cp_block *block, void *context)
{
    (void)job;
    const settings *s = context;
    return cp_ignore_columns(block, &s->columns, s->most_share);
}

int main(int argc, char **argv)
{
    settings s = {.most_share = CP_NUISANCE_SHARE};
    const cp_option options[] = {
        {"columns", 0, CP_LIST(&s.columns, "COLUMN,..."),
         "the cell columns to keep out: scores, other numbers, or groups such as phase"},
        {"max-variance", 0, CP_FRACTION(&s.most_share),
         "leave out a gene if they explain more than this share of its variance"},
        {0},
    };
    const cp_filter filter = {
        .name = "ignore",
        .summary = "keep the cell cycle, or another score or column, out of the embedding",
        .description =
            "Goes between hvg and pca. The variable genes that follow the columns stop being "
            "variable, so neither pca nor the integration uses them. Their counts stay, and they "
            "can still be markers.",
        .example =
            "score --sets cycle.gmt < normalized.cells | hvg | ignore --columns G1_S,G2_M |\n"
            "    pca | snn | leiden | show cells",
        .options = options,
        .reads = CP_FRAMES(CP_EXPRESSION_FRAMES, "obs/*"),
        .prepare = prepare,
        .each_block_parallel = ignore,
        .context = &s,
    };
    return cp_filter_run(&filter, argc, argv);
}
