/* The gene sets that `enrich` found. */
#include "base/order.h"
#include "plot/results.h"
#include "report/parts.h"

#include <math.h>
#include <string.h>

enum { MOST_DRAWN = 4, MOST_SUMMED = 3, SETS_LISTED = 3, MOST_COLUMNS = 100 };

typedef struct {
    cp_plot_results results;
    const char **set;
    double *statistic, *p;
} set_table;

static cp_status get_sets(const cp_report *report, cp_block *block, set_table *out)
{
    cp_plot_options options = {0};
    const cp_plot plot = cp_report_plot(report, block, &options);
    CP_TRY(cp_divide_results(&plot, CP_UNS_ENRICHMENT, &out->results));
    CP_TRY(cp_get_text(block, CP_UNS_ENRICHMENT "/set", &out->set));
    CP_TRY(cp_get_doubles(block, CP_UNS_ENRICHMENT "/statistic", &out->statistic));
    return cp_get_doubles(block, CP_UNS_ENRICHMENT "/p_adjusted", &out->p);
}

/* A finding is a set, a contrast and a direction. Those in the most clusters come first. */
static void name_sets(const cp_report *report, const set_table *table, const cp_labels *findings)
{
    double *key = CP_NEW(report->arena, double, findings->levels);
    for (int64_t r = 0; r < findings->count; r++)
        if (findings->code[r] >= 0)
            key[findings->code[r]] += fmin(table->p[r], 1) / (double)(findings->count + 1) - 1;
    const int32_t *order = cp_order(report->arena, key, findings->levels);
    for (int32_t i = 0; i < CP_MIN(findings->levels, MOST_SUMMED); i++)
        cp_html_text(report->page, "%s, in %s.", findings->name[order[i]],
                     cp_counted(report->arena, findings->size[order[i]],
                                cp_group_noun(report, table->results.clusters.name)));
}

/* Without p-values, the first set of each cluster stands for it. */
cp_status cp_sum_up_pathways(const cp_report *report, cp_block *block)
{
    cp_arena *arena = report->arena;
    const int64_t rows = cp_count_rows(block, CP_UNS_ENRICHMENT "/set");
    set_table table;
    if (rows == 0)
        return CP_OK;
    CP_TRY(get_sets(report, block, &table));
    const cp_plot_results *results = &table.results;
    const char **finding = CP_NEW(arena, const char *, rows);
    cp_index *sets = cp_index_new(arena);
    bool tested = false;
    for (int64_t r = 0; r < rows; r++)
        tested |= !isnan(table.p[r]);
    for (int64_t r = 0; r < rows; r++) {
        const int32_t part = results->parts.code[r];
        finding[r] = "";
        if (part < 0 ||
            !(tested ? table.p[r] <= results->design.fdr : results->parts.first[part] == r))
            continue;
        const cp_plot_contrast contrast = cp_part_contrast(results, part);
        cp_index_add(sets, table.set[r]);
        finding[r] = !strcmp(contrast.name, "markers")
                         ? table.set[r]
                         : cp_format(arena, "%s is %s in %s than in %s", table.set[r],
                                     table.statistic[r] > 0 ? "higher" : "lower",
                                     contrast.condition, contrast.reference);
    }
    const int64_t count = cp_index_names(sets)->count;
    cp_html_open_card(report->page, CP_PLAIN_CARD, "Which pathways stand out?",
                      !tested      ? "Too few samples to test. These rank first:"
                      : count == 0 ? "No gene set is significant."
                                   : cp_format(arena, "%s %s significant.",
                                               cp_counted(arena, count, "gene set"),
                                               count > 1 ? "are" : "is"));
    const cp_labels findings = cp_labels_from_text(arena, finding, rows, CP_FIRST_SEEN);
    name_sets(report, &table, &findings);
    return CP_OK;
}

static cp_status show_contrast(const cp_report *report, cp_block *block, const set_table *table,
                               int32_t c)
{
    const cp_plot_results *results = &table->results;
    int32_t first, count;
    cp_find_parts(results, results->contrasts.name[c], &first, &count);
    if (count == 0)
        return CP_OK;
    const cp_plot_contrast contrast = cp_part_contrast(results, first);
    bool tested = false, found = false;
    for (int64_t m = results->rows.start[first]; m < results->rows.start[first + count]; m++) {
        tested |= !isnan(table->p[results->rows.item[m]]);
        found |= table->p[results->rows.item[m]] <= results->design.fdr;
    }
    if (tested && !found)
        cp_html_text(report->page, "No gene set is significant (%s).", contrast.name);
    else if (c < MOST_DRAWN && count <= MOST_COLUMNS)
        CP_TRY(cp_report_figure(
            report, block, cp_plot_enrichment, (cp_plot_options){.contrast = contrast.name},
            CP_NAME(block, "The best gene sets of each %s. Larger dots are more significant.",
                    cp_group_noun(report, results->clusters.name))));
    bool *rows = CP_NEW(report->arena, bool, results->contrasts.count);
    for (int32_t part = first; part < first + count; part++)
        for (int64_t i = 0; i < CP_MIN(results->parts.size[part], SETS_LISTED); i++)
            rows[results->rows.item[results->rows.start[part] + i]] = true;
    return cp_report_table(
        report, block,
        (cp_report_listing){
            CP_UNS_ENRICHMENT,
            CP_COLUMNS({"cluster", .heading = results->clusters.name},
                       {"set", .heading = "gene set"},
                       {"direction", .heading = CP_NAME(block, "in %s", contrast.condition)},
                       {.name = "genes"}, {"p_adjusted", "adjusted p", CP_AS_P},
                       {"top_genes", .heading = "leading genes"}),
            CP_NAME(block, "The best gene sets and their genes, %s", contrast.name), rows});
}

cp_status cp_report_pathways(const cp_report *report, cp_block *block)
{
    set_table table;
    CP_TRY(get_sets(report, block, &table));
    if (table.results.parts.groups == 0)
        cp_html_text(report->page, "No gene set had enough genes to be tested.");
    for (int32_t c = 0; c < table.results.contrasts.levels; c++)
        CP_TRY(show_contrast(report, block, &table, c));
    return CP_OK;
}
