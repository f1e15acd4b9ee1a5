#include "report/report.h"
#include "program/filter.h"

#include <string.h>

static cp_status write_page(cp_job *job, void *context)
{
    cp_report_options *options = context;
    const char *html;
    options->plot.names = cp_split_commas(job->arena, &options->plot.names);
    options->plot.seed = job->seed;
    CP_TRY(cp_write_report(job->arena, job->block, job->blocks, job->common, options, &html));
    fputs(html, job->text);
    cp_note("one page of %.1f MB", (double)strlen(html) / 1e6);
    return CP_OK;
}

int main(int argc, char **argv)
{
    cp_report_options report = CP_REPORT_DEFAULTS;
    const cp_option options[] = {
        {"title", 0, CP_TEXT(&report.title, "TEXT"), "the page's heading"},
        {"color", 'c', CP_LIST(&report.plot.names, "NAME"),
         "also draw the cells by this column, gene or protein"},
        {"order", 0, CP_LIST(&report.look.order, "GROUP"), "put these groups first, in this order"},
        {"palette", 0, CP_LIST(&report.look.palette, "COLOURS"), "the colours, as for plot"},
        {"embedding", 0, CP_TEXT(&report.plot.embedding, "NAME"),
         "the corrected embedding (default that of align or eigcorrect)"},
        {"top", 0, CP_INT(&report.top, 1, 1000), "genes to list for each cluster"},
        {"cells", 0, CP_COUNT(&report.plot.sample),
         "the most cells to draw before and after correction"},
        {"dpi", 0, CP_INT(&report.render.dpi, 36, 2400), "resolution of the dots in figures"},
        {"max-size", 0, CP_AMOUNT(&report.render.megabytes),
         "lower it to keep each figure under X megabytes; 0 never does"},
        {0},
    };
    const cp_filter filter = {
        .name = "report",
        .summary = "write one HTML page on a run",
        .description =
            "The page starts with a short answer to each question that the run asked: how many "
            "cells were kept, which cell types there are, whether the integration worked, what "
            "differs between conditions, and in which pathways. The figures and tables behind "
            "these "
            "follow, and then a methods section with references.\n\n"
            "It has a section for each result in the stream, and none for stages that were not "
            "run. It is one file with no scripts, and asks nothing of the network.",
        .example = "snn < joint.cells | leiden | umap | markers | compare | metrics |\n"
                   "    report --color CD3D,MS4A1 -o run.html\n"
                   "load ctrl/ stim/ | qc | report -o quality.html",
        .options = options,
        .uses_seed = true,
        .product = CP_WRITES_TEXT,
        .reads = CP_FRAMES(CP_EXPRESSION_FRAMES, "obs/*", "obsm/*", CP_OBSP_DISTANCES, "uns/*"),
        .all_blocks = write_page,
        .context = &report,
    };
    return cp_filter_run(&filter, argc, argv);
}
