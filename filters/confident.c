#include "integrate/confident.h"
#include "graph/frames.h"
#include "program/filter.h"

typedef struct {
    cp_confident_options rule;
    const char *column;
} settings;

static cp_status prepare(cp_job *job, void *context)
{
    cp_job_reads(job, "obs/%s", ((const settings *)context)->column);
    return CP_OK;
}

static cp_status flag_cells(cp_job *job, cp_block *block, void *context)
{
    (void)job;
    const settings *options = context;
    cp_sparse graph;
    cp_labels clusters;
    CP_TRY(cp_get_graph(block, &graph));
    CP_TRY(cp_get_groups(block, options->column, &clusters));
    const cp_confident_result found =
        cp_find_confident(block->scratch, &graph, &clusters, &options->rule);
    cp_put_doubles(block, CP_OBS_COHESION, found.cohesion, block->cells, 1);
    cp_put_flags(block, CP_OBS_CONFIDENT, found.confident, block->cells);
    if (found.skipped)
        cp_warn("%s: %d of %d clusters would have under %d confident cells, and cannot be matched",
                block->name, found.skipped, clusters.levels, options->rule.least);
    cp_note("%s: %lld of %lld cells are confident, in %d cluster%s", block->name,
            (long long)found.count, (long long)block->cells, clusters.levels - found.skipped,
            cp_plural(clusters.levels - found.skipped));
    return CP_OK;
}

int main(int argc, char **argv)
{
    settings chosen = {.rule = CP_CONFIDENT_DEFAULTS, .column = "cluster"};
    const cp_option options[] = {
        {"quantile", 0, CP_FRACTION(&chosen.rule.quantile), "of the cluster's cohesion, to exceed"},
        {"enough", 0, CP_WHOLE(&chosen.rule.enough),
         "give a small cluster this many confident cells, up to 3/4 of its own; 0 as published"},
        {"min-cells", 0, CP_COUNT(&chosen.rule.least), "confident cells that a cluster needs"},
        {"by", 0, CP_TEXT(&chosen.column, "COLUMN"), "the cell column that holds the clusters"},
        {0},
    };
    const cp_filter filter = {
        .name = "confident",
        .summary = "flag the cells at the heart of each cluster",
        .description =
            "Finds the most typical quarter of each cluster: the cells with the highest cohesion, "
            "which is the mean weight of a cell's edges to the others of its cluster. They count "
            "for more when eigcorrect measures the gap between two clusters, so that doublets and "
            "cells on a border matter less. Under --paper they alone are used. A cluster with too "
            "few of them is not matched. Writes the cell columns cohesion and confident.",
        .example = "snn < components.cells | leiden | confident | show cells",
        .options = options,
        .paper = "--enough 0",
        .only_adds = true,
        .reads = CP_FRAMES(CP_OBSP_SNN, CP_OBS_BATCH),
        .writes = CP_FRAMES(CP_OBS_COHESION, CP_OBS_CONFIDENT),
        .prepare = prepare,
        .each_block_parallel = flag_cells,
        .context = &chosen,
    };
    return cp_filter_run(&filter, argc, argv);
}
