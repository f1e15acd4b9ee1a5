/* The clusters, their names and their markers. */
#include "base/groups.h"
#include "base/order.h"
#include "graph/tree_frames.h"
#include "plot/variables.h"
#include "report/parts.h"
#include "select/feature_list.h"

#include <string.h>

const char *cp_type_column(const cp_report *report, const cp_block *block)
{
    const char *const candidates[] = {
        cp_step_setting(cp_last_step(&report->history, "label"), "--as", ""),
        cp_step_setting(cp_last_step(&report->history, "place"), "--label", ""), "type",
        "cell_type"};
    for (int i = 0; i < CP_LENGTH(candidates); i++) {
        const cp_frame *frame = cp_block_find(block, CP_NAME(block, "obs/%s", candidates[i]));
        if (frame && frame->kind == CP_STRINGS)
            return candidates[i];
    }
    return NULL;
}

const char *cp_group_noun(const cp_report *report, const char *column)
{
    const char *types = cp_type_column(report, report->block);
    return types && !strcmp(types, column) ? "cell type" : "cluster";
}

static const char *cluster_column(const cp_block *block)
{
    const char *column = cp_grouping_column(block, NULL);
    return strcmp(column, "batch") != 0 ? column : NULL;
}

static void name_types(const cp_report *report, const cp_labels *types, const char *clusters)
{
    cp_arena *arena = report->arena;
    double *key = CP_NEW(arena, double, types->levels), unnamed = (double)types->count;
    for (int32_t t = 0; t < types->levels; t++)
        key[t] = -(double)types->size[t];
    const int32_t *order = cp_order(arena, key, types->levels);
    cp_words names = {0};
    for (int32_t i = 0; i < types->levels; i++) {
        const int32_t t = order[i];
        const double percent = 100.0 * (double)types->size[t] / (double)types->count;
        if (!strcmp(types->name[t], "unknown"))
            continue;
        cp_words_add(arena, &names,
                     cp_format(arena, "%s (%.*f%%)", types->name[t], percent < 1, percent));
        unnamed -= (double)types->size[t];
    }
    cp_html_open_card(report->page, CP_PLAIN_CARD, "Which cell types are there?",
                      cp_format(arena, "%s%s%s.", cp_counted(arena, names.count, "named type"),
                                clusters ? ", in " : "", clusters ? clusters : ""));
    if (names.count > 0)
        cp_html_text(report->page, "%s.", cp_report_names(report, &names));
    if (unnamed > 0)
        cp_html_text(report->page, "Unknown: %s.", cp_counted(arena, (int64_t)unnamed, "cell"));
}

static cp_status name_doubts(const cp_report *report, cp_block *block)
{
    const double sure = 0.5;
    const int64_t rows = cp_count_rows(block, CP_UNS_LABELS "/type");
    const char **cluster, **type;
    double *confidence;
    cp_words doubts = {0};
    if (rows == 0)
        return CP_OK;
    CP_TRY(cp_get_text(block, CP_UNS_LABELS "/cluster", &cluster));
    CP_TRY(cp_get_text(block, CP_UNS_LABELS "/type", &type));
    CP_TRY(cp_get_doubles(block, CP_UNS_LABELS "/confidence", &confidence));
    for (int64_t r = 0; r < rows; r++)
        if (confidence[r] < sure && strcmp(type[r], "unknown") != 0)
            cp_words_add(report->arena, &doubts,
                         CP_NAME(block, "%s (cluster %s)", type[r], cluster[r]));
    if (doubts.count > 0)
        cp_html_text(report->page, "Uncertain names: %s.", cp_report_names(report, &doubts));
    return CP_OK;
}

cp_status cp_sum_up_types(const cp_report *report, cp_block *block)
{
    cp_arena *arena = report->arena;
    const char *column = cluster_column(block), *typed = cp_type_column(report, block);
    cp_labels clusters = {0}, types;
    if (column)
        CP_TRY(cp_get_groups(block, column, &clusters));
    const char *count = clusters.levels ? cp_counted(arena, clusters.levels, "cluster") : NULL;
    if (typed) {
        CP_TRY(cp_get_groups(block, typed, &types));
        name_types(report, &types, count);
        CP_TRY(name_doubts(report, block));
    } else if (count) {
        cp_span size = CP_NO_SPAN;
        for (int32_t c = 0; c < clusters.levels; c++)
            cp_span_add(&size, (double)clusters.size[c]);
        cp_html_open_card(report->page, CP_PLAIN_CARD, "How many clusters are there?",
                          cp_format(arena, "%s.", count));
        if (size.low < size.high)
            cp_html_text(report->page, "They have from %s to %s.", cp_grouped(arena, size.low, 0),
                         cp_counted(arena, (int64_t)size.high, "cell"));
    }
    return CP_OK;
}

static cp_status show_maps(const cp_report *report, cp_block *block, const char *clusters,
                           const char *types)
{
    const cp_words *extra = &report->options->plot.names;
    cp_plot_options options = {.by = types ? types : clusters ? clusters : "batch", .size = 280};
    const char *shown = options.by;
    if (types && clusters && strcmp(types, clusters) != 0) {
        cp_labels groups;
        CP_TRY(cp_get_groups(block, types, &groups));
        const bool both = groups.levels > 0 && groups.levels <= CP_MOST_GROUPS;
        options = (cp_plot_options){{&types, both, 0}, clusters, .size = 250, .columns = 2};
        shown = both ? CP_NAME(block, "%s and by %s", types, clusters) : clusters;
    }
    CP_TRY(cp_report_figure(
        report, block, cp_plot_embedding, options,
        CP_NAME(block, "The cells by %s. Each dot is a cell, and similar cells lie together.",
                shown)));
    if (extra->count > 0)
        CP_TRY(cp_report_figure(
            report, block, cp_plot_embedding, (cp_plot_options){.names = *extra, .columns = 2},
            CP_NAME(block, "The same cells by %s.", cp_report_names(report, extra))));
    return CP_OK;
}

cp_status cp_report_clusters(const cp_report *report, cp_block *block)
{
    const char *clusters = cluster_column(block), *types = cp_type_column(report, block);
    CP_TRY(show_maps(report, block, clusters, types));
    CP_TRY(cp_report_table(
        report, block,
        (cp_report_listing){CP_UNS_LABELS,
                            .columns = CP_COLUMNS({.name = "cluster"}, {.name = "cells"},
                                                  {.name = "type"}, {"confidence", NULL, CP_AS_P},
                                                  {"genes", .heading = "markers that agree"},
                                                  {"against", .heading = "markers that do not"},
                                                  {"runner_up", .heading = "runner-up"})}));
    if (cp_count_rows(block, CP_UNS_LABELS "/type") > 0)
        cp_html_aside(report->page,
                      "The names come from a list of marker genes, so check them against the "
                      "markers below. A minus sign follows a gene that is off.");
    if (block->pooled && report->batches.levels > 1 && (types || clusters))
        CP_TRY(
            cp_report_figure(report, block, cp_plot_composition,
                             (cp_plot_options){.by = types ? types : clusters, .split = "batch"},
                             "The batches that the cells come from. The last bar is all cells."));
    const int64_t splits = cp_count_rows(block, CP_UNS_SPLITS "/split");
    if (!clusters || !cp_has_tree(block) || splits == 0 || splits >= CP_MOST_GROUPS)
        return CP_OK;
    cp_html_open_fold(report->page, "How the clusters are related");
    CP_TRY(cp_report_figure(report, block, cp_plot_tree,
                            (cp_plot_options){.by = types ? types : clusters},
                            "The tree of clusters. The clearest splits are on the left."));
    cp_html_close_fold(report->page);
    return CP_OK;
}

/* A row for each group, and a column for each modality. */
static cp_status list_markers(const cp_report *report, cp_block *block, const char *column)
{
    cp_arena *arena = block->scratch;
    cp_labels groups, modalities;
    const char **name;
    double *change;
    CP_TRY(cp_get_labels(block, CP_UNS_MARKERS "/cluster", &groups));
    CP_TRY(cp_get_text(block, CP_UNS_MARKERS "/modality", &name));
    modalities = cp_labels_from_text(arena, name, groups.count, CP_FIRST_SEEN);
    CP_TRY(cp_get_text(block, CP_UNS_MARKERS "/name", &name));
    CP_TRY(cp_get_doubles(block, CP_UNS_MARKERS "/log2_fold_change", &change));
    const int32_t shown = CP_MIN(groups.levels, CP_MOST_TABLE_ROWS);
    int32_t *cell = CP_NEW(arena, int32_t, groups.count);
    for (int64_t r = 0; r < groups.count; r++)
        cell[r] = groups.code[r] < 0 || groups.code[r] >= shown || modalities.code[r] < 0
                      ? -1
                      : groups.code[r] * modalities.levels + modalities.code[r];
    const cp_members rows = cp_group_members(arena, cell, groups.count, shown * modalities.levels);
    const char **headings = CP_NEW(arena, const char *, modalities.levels + 2);
    headings[0] = column ? column : "cluster";
    for (int32_t m = 0; m < modalities.levels; m++)
        headings[m + 1] = modalities.levels > 1
                              ? cp_format(arena, "best markers, %s", modalities.name[m])
                              : "best markers";
    cp_report_open_table(report, NULL, groups.levels, headings);
    for (int32_t g = 0; g < shown; g++) {
        cp_html_row(report->page);
        cp_html_cell(report->page, groups.name[g]);
        for (int32_t m = 0; m < modalities.levels; m++)
            cp_report_genes(report, &rows, g * modalities.levels + m, name, change, 1);
    }
    cp_html_close_table(report->page);
    return CP_OK;
}

cp_status cp_report_markers(const cp_report *report, cp_block *block)
{
    const char *column = cp_marker_column(block);
    cp_html_element(report->page, "h3", "Markers");
    if (cp_count_rows(block, CP_UNS_MARKERS "/cluster") == 0) {
        cp_html_text(report->page, "No cluster has a marker.");
        return CP_OK;
    }
    /* Where `label` named these very clusters, each row gets its name. */
    const cp_words labelled = cp_block_sources(block, CP_UNS_LABELS "/type", "obs/");
    const char *named =
        column && cp_words_find(&labelled, column) >= 0 ? cp_type_column(report, block) : NULL;
    const cp_words modalities = cp_block_list(block, "X/");
    for (int64_t m = 0; column && m < modalities.count; m++) {
        const char *modality = modalities.item[m];
        cp_feature_list markers = {.block = block};
        CP_TRY(cp_add_markers(&markers, 1, modality));
        if (markers.count > 0 && cp_is_normalized(block, modality))
            CP_TRY(cp_report_figure(
                report, block, cp_plot_dots,
                (cp_plot_options){.by = column, .split = named, .modality = modality},
                CP_NAME(block,
                        "The best markers%s. A dot’s size is the share of cells above 0, and its "
                        "colour is their mean.",
                        modalities.count > 1 ? CP_NAME(block, " (%s)", modality) : "")));
    }
    return list_markers(report, block, column);
}

cp_status cp_report_mixture(const cp_report *report, cp_block *block)
{
    const cp_plot_options options = {.by = cp_grouping_column(block, NULL)};
    cp_html_element(report->page, "h3", "Mixture model");
    if (cp_block_find(block, CP_OBS_VAGUE) && cp_block_newest(block, "obsm/*", CP_ROLE_EMBEDDING))
        CP_TRY(cp_report_figure(report, block, cp_plot_vague, options,
                                "Vague cells are those whose cluster is least certain."));
    cp_html_open_fold(report->page, "Details of the fit");
    if (cp_block_find(block, CP_UNS_TRACE "/chain"))
        CP_TRY(cp_report_figure(report, block, cp_plot_trace, (cp_plot_options){0},
                                "The course of the fit. Lines should level off."));
    CP_TRY(cp_report_table(report, block, (cp_report_listing){.frames = CP_UNS_SOURCES}));
    CP_TRY(cp_report_table(report, block, (cp_report_listing){.frames = CP_UNS_SELECTION}));
    cp_html_close_fold(report->page);
    return CP_OK;
}
