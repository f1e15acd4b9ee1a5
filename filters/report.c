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
        {"embedding", 0, CP_TEXT(&report.plot.embedding, "NAME"),
         "the corrected embedding (default the newest)"},
        {"top", 0, CP_INT(&report.top, 1, 1000), "genes to list for each cluster"},
        {"cells", 0, CP_COUNT(&report.plot.sample),
         "the most cells on which before and after are measured and drawn"},
        {"dpi", 0, CP_INT(&report.render.dpi, 36, 2400), "resolution of the dots in figures"},
        {"max-size", 0, CP_AMOUNT(&report.render.megabytes),
         "lower it to keep each figure under X megabytes; 0 never does"},
        {0},
    };
    const cp_filter filter = {
        .name = "report",
        .summary = "write one HTML page on a run",
        .description =
            "The page starts with three answers: did the integration work, what was matched on "
            "what evidence, and what is specific to a condition. Below are the cells before and "
            "after correction, the matches, the comparison, clusters, markers, metrics, quality "
            "control and each stage's settings, and any results of brem and pseudotime.\n\n"
            "It shows what the stream holds, at any point of a pipeline, and names the stage that "
            "would fill each empty section. The figures are inside the file. It has no scripts, "
            "and asks nothing of the network.",
        .example = "snn < joint.cells | leiden | umap | markers | compare | metrics |\n"
                   "    report --color CD3D,MS4A1 -o run.html\n"
                   "load ctrl/ stim/ | qc | report -o quality.html",
        .options = options,
        .uses_seed = true,
        .product = CP_WRITES_TEXT,
        .reads = CP_FRAMES(CP_EXPRESSION_FRAMES, "obs/*", "obsm/*", "uns/*"),
        .all_blocks = write_page,
        .context = &report,
    };
    return cp_filter_run(&filter, argc, argv);
}
