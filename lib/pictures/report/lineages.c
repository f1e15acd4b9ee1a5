/* The lineages of `pseudotime`, and the genes that change along them. */
#include "plot/variables.h"
#include "report/parts.h"

#include <math.h>
#include <string.h>

enum { MOST_DRAWN = 12 };

cp_status cp_sum_up_lineages(const cp_report *report, cp_block *block)
{
    const int64_t count = cp_count_rows(block, CP_UNS_LINEAGES "/end");
    cp_words ends = {.count = count};
    if (count == 0)
        return CP_OK;
    CP_TRY(cp_get_text(block, CP_UNS_LINEAGES "/end", &ends.item));
    const cp_words *step = cp_last_step(&report->history, "pseudotime");
    const char *root = cp_step_setting(step, "--root", NULL),
               *column = cp_step_setting(step, "--by", "cluster");
    const char *time = CP_NAME(block, "obs/%s", cp_step_setting(step, "--as", "pseudotime"));
    for (int64_t l = 0; l < count; l++)
        ends.item[l] = cp_group_title(report->arena, column, ends.item[l]);
    cp_html_open_card(report->page, CP_PLAIN_CARD, "Which lineages are there?",
                      CP_NAME(block, "%s%s%s.", cp_counted(report->arena, count, "lineage"),
                              root ? " from " : "",
                              root ? cp_group_title(report->arena, column, root) : ""));
    cp_html_text(report->page, "%s in %s.", count > 1 ? "They end" : "It ends",
                 cp_report_names(report, &ends));
    if (!cp_block_find(block, time))
        return CP_OK;
    const float *value;
    int64_t apart = 0;
    CP_TRY(cp_get_floats(block, time, &value));
    for (int64_t i = 0; i < block->cells; i++)
        apart += isnan(value[i]) != 0;
    if (apart > 0)
        cp_html_text(report->page, "On no lineage: %s.", cp_counted(report->arena, apart, "cell"));
    return CP_OK;
}

static cp_status list_trends(const cp_report *report, cp_block *block)
{
    static const char *const patterns[] = {"rises", "falls", "peaks", "dips"};
    cp_labels lineages;
    const char **end, **name, **pattern;
    CP_TRY(cp_get_labels(block, CP_UNS_TRENDS "/lineage", &lineages));
    CP_TRY(cp_get_text(block, CP_UNS_TRENDS "/end", &end));
    CP_TRY(cp_get_text(block, CP_UNS_TRENDS "/name", &name));
    CP_TRY(cp_get_text(block, CP_UNS_TRENDS "/pattern", &pattern));
    const cp_members rows =
        cp_group_members(block->scratch, lineages.code, lineages.count, lineages.levels);
    double *fits[CP_LENGTH(patterns)];
    for (int p = 0; p < CP_LENGTH(patterns); p++) {
        fits[p] = CP_NEW(block->scratch, double, lineages.count);
        for (int64_t r = 0; r < lineages.count; r++)
            fits[p][r] = !strcmp(pattern[r], patterns[p]);
    }
    cp_report_open_table(
        report, NULL, lineages.levels,
        CP_HEADINGS("towards", "genes that rise", "fall", "peak on the way", "dip on the way"));
    for (int32_t l = 0; l < lineages.levels; l++) {
        cp_html_row(report->page);
        cp_html_cell(report->page, end[rows.item[rows.start[l]]]);
        for (int p = 0; p < CP_LENGTH(patterns); p++)
            cp_report_genes(report, &rows, l, name, fits[p], 1);
    }
    cp_html_close_table(report->page);
    return CP_OK;
}

cp_status cp_report_lineages(const cp_report *report, cp_block *block)
{
    const int64_t count = cp_count_rows(block, CP_UNS_LINEAGES "/column");
    const char *modality, *by;
    CP_TRY(cp_find_lineage_column(block, &by));
    if (count == 0)
        return CP_OK;
    if (cp_block_newest(block, "obsm/X_*", NULL))
        CP_TRY(cp_report_figure(report, block, cp_plot_lineages, (cp_plot_options){.columns = 2},
                                "Each curve follows one lineage from the root. Pseudotime orders "
                                "the cells, and has no unit."));
    CP_TRY(cp_report_table(
        report, block,
        (cp_report_listing){
            CP_UNS_LINEAGES,
            .columns = CP_COLUMNS({.name = "lineage"}, {.name = "cells"}, {.name = "path"})}));
    if (count <= MOST_DRAWN && cp_find_modality(block, NULL, &modality) == CP_OK &&
        cp_is_normalized(block, modality))
        CP_TRY(cp_report_figure(
            report, block, cp_plot_pseudotime, (cp_plot_options){.by = by, .top = 3},
            "The genes that change most along the lineages. The line is a running mean."));
    return cp_count_rows(block, CP_UNS_TRENDS "/name") > 0 ? list_trends(report, block) : CP_OK;
}
