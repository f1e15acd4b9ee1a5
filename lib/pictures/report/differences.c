/* What `compare` found. */
#include "plot/results.h"
#include "plot/variables.h"
#include "report/parts.h"

#include <math.h>
#include <string.h>

enum { MOST_SUMMED = 3, MOST_DRAWN = 4, MOST_PANELS = 60 };

typedef struct {
    cp_plot_results results;
    const char **status, **side, **group;
    double *change, *p, *up, *down;
} cluster_table;

static cp_status get_clusters(const cp_report *report, cp_block *block, cluster_table *out)
{
    cp_plot_options options = {0};
    const cp_plot plot = cp_report_plot(report, block, &options);
    const bool grouped = cp_block_find(block, CP_UNS_COMPARE "/group");
    CP_TRY(cp_divide_results(&plot, CP_UNS_COMPARE, &out->results));
    CP_TRY(cp_get_text(block, CP_UNS_COMPARE "/status", &out->status));
    CP_TRY(cp_get_text(block, CP_UNS_COMPARE "/specific_to", &out->side));
    CP_TRY(cp_get_text(block, grouped ? CP_UNS_COMPARE "/group" : CP_UNS_COMPARE "/cluster",
                       &out->group));
    CP_TRY(cp_get_doubles(block, CP_UNS_COMPARE "/log2_fold_change", &out->change));
    CP_TRY(cp_get_doubles(block, CP_UNS_COMPARE "/p_adjusted", &out->p));
    CP_TRY(cp_get_doubles(block, CP_UNS_COMPARE "/genes_up", &out->up));
    return cp_get_doubles(block, CP_UNS_COMPARE "/genes_down", &out->down);
}

/* The groups of one contrast, by what was found in them. */
typedef struct {
    cp_words groups, with_genes, larger, smaller, specific, shifted, undetermined;
    bool tested_genes, tested_shares;
} findings;

static findings gather_findings(cp_arena *arena, const cluster_table *table, const char *contrast)
{
    const cp_plot_results *results = &table->results;
    findings found = {0};
    for (int32_t part = 0; part < results->parts.groups; part++) {
        const int32_t r = results->parts.first[part];
        const char *name = cp_group_title(arena, results->clusters.name, table->group[r]);
        if (strcmp(cp_part_contrast(results, part).name, contrast) != 0 ||
            cp_words_find(&found.groups, name) >= 0)
            continue;
        cp_words_add(arena, &found.groups, name);
        found.tested_genes |= !isnan(table->up[r]);
        found.tested_shares |= !isnan(table->p[r]);
        if (table->up[r] + table->down[r] > 0)
            cp_words_add(arena, &found.with_genes,
                         cp_format(arena, "%s (%s)", name,
                                   cp_grouped(arena, table->up[r] + table->down[r], 0)));
        if (table->p[r] <= results->design.fdr)
            cp_words_add(arena, table->change[r] > 0 ? &found.larger : &found.smaller, name);
        if (!strcmp(table->status[r], "specific"))
            cp_words_add(arena, &found.specific,
                         cp_format(arena, "%s is specific to %s", name, table->side[r]));
        else if (!strcmp(table->status[r], "changed state"))
            cp_words_add(arena, &found.shifted, name);
        else if (!strcmp(table->status[r], "undetermined"))
            cp_words_add(arena, &found.undetermined, name);
    }
    return found;
}

static const char *headline(cp_arena *arena, const findings *found, const char *contrast,
                            const char *noun)
{
    if (!found->tested_genes && !found->tested_shares)
        return cp_format(arena, "%s: too few samples to test.", contrast);
    if (!found->tested_genes)
        return cp_format(arena, "%s: genes could not be tested.", contrast);
    if (found->with_genes.count == 0)
        return cp_format(arena, "%s: no gene differs significantly.", contrast);
    return cp_format(arena, "%s: genes differ in %lld of %s.", contrast,
                     (long long)found->with_genes.count,
                     cp_counted(arena, found->groups.count, noun));
}

static void list_if_any(const cp_report *report, const char *what, const cp_words *names)
{
    if (names->count > 0)
        cp_html_text(report->page, "%s: %s.", what, cp_report_names(report, names));
}

static void tell_findings(const cp_report *report, const findings *found, cp_plot_contrast contrast,
                          const char *noun)
{
    cp_arena *arena = report->arena;
    if (!found->tested_genes && !found->tested_shares)
        cp_html_text(report->page, "Fold changes are given below, without p-values.");
    list_if_any(report, "Significant genes", &found->with_genes);
    list_if_any(report, cp_format(arena, "A larger share in %s", contrast.condition),
                &found->larger);
    list_if_any(report, cp_format(arena, "A smaller share in %s", contrast.condition),
                &found->smaller);
    if (found->tested_shares && found->larger.count + found->smaller.count == 0)
        cp_html_text(report->page, "No %s’s share of the cells differs significantly.", noun);
    list_if_any(report, "On one side only", &found->specific);
    list_if_any(report, "One type that changed state", &found->shifted);
    list_if_any(report, "Undetermined", &found->undetermined);
}

cp_status cp_sum_up_differences(const cp_report *report, cp_block *block)
{
    cluster_table table;
    if (cp_count_rows(block, CP_UNS_COMPARE "/cluster") == 0)
        return CP_OK;
    CP_TRY(get_clusters(report, block, &table));
    const cp_plot_design *design = &table.results.design;
    const char *noun = cp_group_noun(report, design->clusters);
    for (int c = 0; c < CP_MIN(design->contrasts, MOST_SUMMED); c++) {
        const findings found = gather_findings(report->arena, &table, design->contrast[c].name);
        cp_html_close_card(report->page);
        cp_html_open_card(report->page, CP_PLAIN_CARD, "What differs?",
                          headline(report->arena, &found, design->contrast[c].name, noun));
        tell_findings(report, &found, design->contrast[c], noun);
    }
    if (design->contrasts > MOST_SUMMED)
        cp_html_aside(report->page, "There are %d comparisons in all.", design->contrasts);
    return CP_OK;
}

typedef struct {
    cp_plot_results results;
    const char **name;
    double *change; /* 0 where it was tested and is not significant */
    const double *p;
} gene_table;

static cp_status get_genes(const cp_report *report, cp_block *block, gene_table *out)
{
    cp_plot_options options = {0};
    const cp_plot plot = cp_report_plot(report, block, &options);
    double *p;
    CP_TRY(cp_divide_results(&plot, CP_UNS_COMPARE_GENES, &out->results));
    CP_TRY(cp_get_text(block, CP_UNS_COMPARE_GENES "/name", &out->name));
    CP_TRY(cp_get_doubles(block, CP_UNS_COMPARE_GENES "/log2_fold_change", &out->change));
    CP_TRY(cp_get_doubles(block, CP_UNS_COMPARE_GENES "/p_adjusted", &p));
    for (int64_t r = 0; r < out->results.contrasts.count; r++)
        if (p[r] > out->results.design.fdr)
            out->change[r] = 0;
    out->p = p;
    return CP_OK;
}

/* Clusters with no significant gene get no row. */
static void list_genes(const cp_report *report, const gene_table *genes, cp_plot_contrast contrast,
                       int32_t first, int32_t count)
{
    cp_arena *arena = report->arena;
    const cp_plot_results *results = &genes->results;
    const cp_members *rows = &results->rows;
    int32_t *listed = CP_NEW(arena, int32_t, count), shown = 0, tested = 0;
    for (int32_t part = first; part < first + count; part++) {
        int64_t m = rows->start[part];
        while (m < rows->start[part + 1] && genes->change[rows->item[m]] == 0)
            m++;
        if (m < rows->start[part + 1])
            listed[shown++] = part;
    }
    if (shown == 0) {
        cp_html_text(report->page, "No gene differs significantly.");
        return;
    }
    cp_report_open_table(report, NULL, shown,
                         CP_HEADINGS(results->clusters.name,
                                     cp_format(arena, "genes higher in %s", contrast.condition),
                                     cp_format(arena, "genes higher in %s", contrast.reference)));
    for (int32_t i = 0; i < CP_MIN(shown, CP_MOST_TABLE_ROWS); i++) {
        const bool has_p = !isnan(genes->p[results->parts.first[listed[i]]]);
        tested += has_p;
        cp_html_row(report->page);
        cp_html_cell(report->page, cp_format(arena, "%s%s", cp_part_cluster(results, listed[i]),
                                             has_p ? "" : " (not tested)"));
        cp_report_genes(report, rows, listed[i], genes->name, genes->change, 1);
        cp_report_genes(report, rows, listed[i], genes->name, genes->change, -1);
    }
    cp_html_close_table(report->page);
    if (tested > 0)
        cp_html_aside(report->page,
                      "These are the most significant genes, with an adjusted p of at most %g.",
                      results->design.fdr);
    if (tested < shown)
        cp_html_aside(
            report->page,
            "Where there were too few samples to test, genes were chosen by fold change alone.");
}

static cp_status show_genes(const cp_report *report, cp_block *block, const gene_table *genes,
                            cp_plot_contrast contrast, bool draw)
{
    cp_arena *arena = report->arena;
    const cp_plot_results *results = &genes->results;
    int32_t first, count;
    cp_find_parts(results, contrast.name, &first, &count);
    if (count == 0)
        return CP_OK;
    if (draw && count <= MOST_PANELS)
        CP_TRY(cp_report_figure(
            report, block, cp_plot_volcano,
            (cp_plot_options){.contrast = contrast.name, .columns = count == 4 ? 2 : 3},
            cp_format(arena, "The genes of each %s, %s. Those to the right are higher in %s.",
                      cp_group_noun(report, results->clusters.name), contrast.name,
                      contrast.condition)));
    list_genes(report, genes, contrast, first, count);
    return CP_OK;
}

static cp_status show_shares(const cp_report *report, cp_block *block, const cluster_table *table,
                             cp_plot_contrast contrast, bool draw)
{
    cp_arena *arena = report->arena;
    const cp_plot_results *results = &table->results;
    int32_t first, count;
    cp_find_parts(results, contrast.name, &first, &count);
    if (draw && count <= MOST_PANELS && cp_count_rows(block, CP_UNS_COMPARE_SHARES "/share") > 0)
        CP_TRY(cp_report_figure(
            report, block, cp_plot_shares,
            (cp_plot_options){.contrast = contrast.name, .columns = count == 6 ? 3 : 5},
            cp_format(arena,
                      "Each %s’s share of the cells; a dot is one sample. Above each panel is the "
                      "fold change, %s.",
                      cp_group_noun(report, results->clusters.name), contrast.name)));
    bool *rows = CP_NEW(arena, bool, results->contrasts.count), joined = false;
    for (int32_t part = first; part < first + count; part++) {
        rows[results->parts.first[part]] = true;
        joined |=
            strcmp(table->group[results->parts.first[part]], cp_part_cluster(results, part)) != 0;
    }
    return cp_report_table(
        report, block,
        (cp_report_listing){
            CP_UNS_COMPARE,
            CP_COLUMNS(
                {"cluster", .heading = results->clusters.name},
                {joined ? "group" : "", .heading = "tested as"},
                {"share_reference", cp_format(arena, "share in %s", contrast.reference),
                 CP_AS_PERCENT},
                {"share_condition", cp_format(arena, "share in %s", contrast.condition),
                 CP_AS_PERCENT},
                {"p_adjusted", "adjusted p of the share", CP_AS_P},
                {"genes_up", .heading = cp_format(arena, "genes higher in %s", contrast.condition)},
                {"genes_down",
                 .heading = cp_format(arena, "genes higher in %s", contrast.reference)},
                {.name = "status"}, {.name = "specific_to"}, {.name = "evidence"}),
            .rows = rows});
}

cp_status cp_report_differences(const cp_report *report, cp_block *block)
{
    cluster_table clusters;
    gene_table genes;
    CP_TRY(get_clusters(report, block, &clusters));
    CP_TRY(get_genes(report, block, &genes));
    const cp_plot_design *design = &clusters.results.design;
    for (int c = 0; c < design->contrasts; c++) {
        const bool draw = c < MOST_DRAWN;
        if (draw)
            cp_html_element(report->page, "h3", "%s", design->contrast[c].name);
        else
            cp_html_open_fold(report->page, design->contrast[c].name);
        CP_TRY(show_shares(report, block, &clusters, design->contrast[c], draw));
        CP_TRY(show_genes(report, block, &genes, design->contrast[c], draw));
        if (!draw)
            cp_html_close_fold(report->page);
    }
    return CP_OK;
}
