#include "naming/frames.h"
#include "program/filter.h"

#include <string.h>

typedef struct {
    const char *path;
    cp_naming_request request;
} settings;

static cp_status prepare(cp_job *job, void *context)
{
    settings *s = context;
    const char *column = s->request.column;
    if (!s->path)
        return cp_misuse("give the cell types' marker genes: --markers FILE");
    if (!strcmp(column, s->request.by ? s->request.by : "cluster"))
        return cp_misuse("the names would replace the clusters in \"%s\": give another --as",
                         column);
    cp_job_writes(job, "obs/%s", column);
    cp_job_writes(job, "obs/%s_confidence", column);
    return cp_read_gene_lists(job->arena, s->path, &s->request.markers);
}

static cp_status name_clusters(cp_job *job, cp_block *block, void *context)
{
    (void)job;
    return cp_put_cluster_names(block, &((const settings *)context)->request);
}

int main(int argc, char **argv)
{
    settings s = {.request = {.column = "type", .options = CP_NAMING_DEFAULTS}};
    cp_naming_request *r = &s.request;
    const cp_option options[] = {
        {"markers", 0, CP_PATH(&s.path, "FILE"),
         "each cell type's genes, as GMT or a table of type and gene"},
        {"by", 0, CP_TEXT(&r->by, "COLUMN"),
         "the cell column that holds the clusters (default cluster)"},
        {"as", 0, CP_NEW_COLUMN(&r->column), "the cell column to write"},
        {"min-score", 0, CP_FRACTION(&r->options.least_score),
         "a cluster whose best type scores less is unknown"},
        {"modality", 0, CP_TEXT(&r->modality, "NAME"), "look for the markers here (default rna)"},
        {0},
    };
    const cp_filter filter = {
        .name = "label",
        .summary = "name each cluster from a list of marker genes",
        .description =
            "Gives each cluster the cell type whose markers it expresses most fully, or "
            "\"unknown\" if none fits. The cells get the columns type and type_confidence.\n\n"
            "In the list, a gene written as CD3D- is a negative marker: one that the type should "
            "lack. A table may instead have a column negative, or direction with + and -.\n\n"
            "`show labels` prints a row for each cluster:\n\n"
            "    type, confidence             from 0 to 1; low if few markers agree, or\n"
            "                                 the runner-up is close\n"
            "    score                        how fully its markers are on, from 0 to 1\n"
            "    runner_up, runner_up_score   for an unknown cluster, the closest type\n"
            "    genes, against               the markers that agree, and those that do not;\n"
            "                                 a minus sign follows one that is off",
        .example = "label --markers human_blood.tsv < clustered.cells | show labels",
        .options = options,
        .reads = CP_FRAMES(CP_EXPRESSION_FRAMES, "obs/*"),
        .writes = CP_FRAMES(CP_UNS_LABELS "/*"),
        .prepare = prepare,
        .each_block = name_clusters,
        .context = &s,
    };
    return cp_filter_run(&filter, argc, argv);
}
