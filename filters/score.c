#include "genesets/score_frames.h"
#include "program/filter.h"

typedef struct {
    const char *path;
    cp_words wanted, phase;
    cp_score_request request;
} settings;

static cp_status prepare(cp_job *job, void *context)
{
    settings *s = context;
    const cp_words phase = cp_split_commas(job->arena, &s->phase);
    if (!s->path)
        return cp_misuse("give the gene sets: --sets FILE");
    if (phase.count != 0 && phase.count != 2)
        return cp_misuse("--phase takes two gene sets: that of S, then that of G2/M");
    CP_TRY(cp_read_gene_lists(job->arena, s->path, &s->request.lists));
    CP_TRY(cp_name_scores(job->arena, &s->wanted, &phase, &s->request));
    for (int64_t i = 0; i < s->request.frames.count; i++)
        cp_job_writes(job, "%s", s->request.frames.item[i]);
    if (s->request.phased)
        cp_job_writes(job, CP_OBS_PHASE);
    return CP_OK;
}

static cp_status score(cp_job *job, cp_block *block, void *context)
{
    (void)job;
    return cp_put_scores(block, &((const settings *)context)->request);
}

int main(int argc, char **argv)
{
    settings s = {.request.bins = CP_SCORE_BINS};
    const cp_option options[] = {
        {"sets", 0, CP_PATH(&s.path, "FILE"), "the gene sets, as GMT or a table of set and gene"},
        {"set", 0, CP_LIST(&s.wanted, "NAME"), "score only this set; may be repeated"},
        {"prefix", 0, CP_TEXT(&s.request.prefix, "TEXT"), "start each column's name with this"},
        {"phase", 0, CP_LIST(&s.phase, "S,G2M"),
         "the two sets that give the cell cycle phase (default those named so)"},
        {"bins", 0, CP_INT(&s.request.bins, 1, 1000), "bins of mean expression, for control genes"},
        {"modality", 0, CP_TEXT(&s.request.modality, "NAME"), "where the genes are (default rna)"},
        {0},
    };
    const cp_filter filter = {
        .name = "score",
        .summary = "score each cell for each gene set, and find its cell cycle phase",
        .description =
            "A score is the mean log expression of the set's genes, less that of genes with a like "
            "mean, as in scanpy's score_genes. Above 0, the cell "
            "expresses the set more than such genes.\n\n"
            "Each set becomes a cell column of its name, with _ for any /. If the file has sets "
            "called S (or G1/S) and G2/M, the cells also get the column phase: G1, S or G2M.",
        .example = "score --sets hallmark.gmt < normalized.cells | show cells",
        .options = options,
        .reads = CP_FRAMES(CP_EXPRESSION_FRAMES),
        .prepare = prepare,
        .each_block_parallel = score,
        .context = &s,
    };
    return cp_filter_run(&filter, argc, argv);
}
