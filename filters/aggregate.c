#include "base/output.h"
#include "compare/aggregate_frames.h"
#include "program/filter.h"
#include "stream/merge.h"

#include <string.h>

typedef struct {
    cp_aggregate_request request;
    const char *design;
} settings;

static cp_status prepare(cp_job *job, void *context)
{
    settings *s = context;
    s->request.by = cp_split_commas(job->arena, &s->request.by);
    if (s->design && !strcmp(s->design, job->output ? job->output : "-"))
        return cp_misuse("the counts and the design table need a file each");
    return CP_OK;
}

static cp_status aggregate(cp_job *job, void *context)
{
    const settings *s = context;
    cp_block *block;
    FILE *design = NULL;
    CP_TRY(cp_merge_blocks(job->arena, job->block, job->blocks, &block));
    if (s->design)
        CP_TRY(cp_output_open(s->design, &design));
    return cp_aggregate(block, &s->request, job->text, design);
}

int main(int argc, char **argv)
{
    settings s = {.request.least_cells = 1};
    const cp_option options[] = {
        {"by", 0, CP_LIST(&s.request.by, "COLUMN,..."),
         "the cell columns to group by (default batch, and cluster if there is one)"},
        {"design", 0, CP_PATH(&s.design, "FILE"), "also write the design table"},
        {"modality", 0, CP_TEXT(&s.request.modality, "NAME"),
         "the counts to sum (default those analysed)"},
        {"rows", 0, CP_CHOICE(&s.request.rows, "id|name"), "what names a feature's row"},
        {"min-cells", 0, CP_COUNT(&s.request.least_cells), "leave out smaller groups"},
        {"round", 0, CP_FLAG(&s.request.round), "round sums of fractional counts"},
        {0},
    };
    const cp_filter filter = {
        .name = "aggregate",
        .summary = "sum raw counts over groups of cells, for DESeq2 or edgeR",
        .description =
            "Prints a TSV with a row for each feature that every batch measured, and a column for "
            "each combination of the --by columns that has cells. A column's name is its values "
            "joined by \"_\". Cells that lack a value are left out.\n\n"
            "The design table has a row for each of those columns, in the same order: pseudobulk "
            "(the name), the --by columns, each other label or column of yours that has one value "
            "in every group, cells and library_size. In R, read both files with\n\n"
            "    read.delim(FILE, row.names = 1, check.names = FALSE)",
        .example = "aggregate --by batch,cluster --design design.tsv -o counts.tsv clustered.cells",
        .options = options,
        .product = CP_WRITES_TEXT,
        .reads = CP_FRAMES(CP_EXPRESSION_FRAMES, "obs/*"),
        .prepare = prepare,
        .all_blocks = aggregate,
        .context = &s,
    };
    return cp_filter_run(&filter, argc, argv);
}
