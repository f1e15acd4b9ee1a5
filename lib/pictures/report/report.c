#include "report/report.h"

#include "plot/variables.h"
#include "report/parts.h"
#include "select/feature_list.h"
#include "stream/merge.h"

#define COLUMNS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define MISSING "p class=\"missing\""

/* Batches that are not merged have results of their own. This many are shown. */
enum { MOST_BLOCKS = 12 };

/* The figure is left out if the batches, or the groups of `options.by`, are too many to draw. */
static cp_status add_figure(const cp_report *report, cp_block *block, cp_plotter *draw,
                            cp_plot_options options, const char *caption)
{
    cp_labels groups = report->batches;
    if (options.by && groups.levels <= CP_MOST_GROUPS)
        CP_TRY(cp_get_groups(block, options.by, &groups));
    if (groups.levels > CP_MOST_GROUPS) {
        cp_html_element(report->page, MISSING, "A figure is left out: it would have %d groups.",
                        groups.levels);
        return CP_OK;
    }
    cp_canvas *figure;
    options.size = report->options->plot.size;
    options.sample = report->options->plot.sample;
    options.seed = report->options->plot.seed;
    const cp_before_after *sample = block == report->block ? &report->sample : NULL;
    CP_TRY(draw(&(cp_plot){block, &options, report->model, sample}, &figure));
    return cp_html_figure(report->page, figure, &report->options->render, caption);
}

static cp_plot_options by_cluster(const cp_block *block)
{
    return (cp_plot_options){.by = cp_grouping_column(block, NULL)};
}

static cp_status show_correction(const cp_report *report, cp_block *block)
{
    return add_figure(report, block, cp_plot_integration, by_cluster(block),
                      "The same cells before and after correction. Batches should overlap where "
                      "they have the same cell type, and nowhere else.");
}

static cp_status show_matches(const cp_report *report, cp_block *block)
{
    CP_TRY(add_figure(report, block, cp_plot_matches, (cp_plot_options){0},
                      "Each batch’s own clusters, found before correction, and the pairs taken to "
                      "be one cell type. The correction rests on these alone, and mixes a wrong "
                      "pair as well as a right one: check the weakest."));
    return cp_report_table(report, block, "matches", NULL);
}

static cp_status show_comparison(const cp_report *report, cp_block *block)
{
    cp_plot_options options = {0};
    CP_TRY(cp_find_compared_columns(block, &options.by, &options.split));
    if (options.by)
        CP_TRY(add_figure(report, block, cp_plot_composition, options,
                          "Where the cells of each cluster come from."));
    CP_TRY(cp_report_table(report, block, "compare",
                           COLUMNS("cluster", "status", "specific_to", "evidence", "reference",
                                   "condition", "share_reference", "share_condition", "p_adjusted",
                                   "genes_up", "genes_down")));
    return cp_report_changed_genes(report, block);
}

static cp_status show_cells(const cp_report *report, cp_block *block)
{
    cp_plot_options options = by_cluster(block);
    options.names = report->options->plot.names;
    CP_TRY(add_figure(report, block, cp_plot_embedding, options, "All the cells."));
    if (!block->pooled || !cp_block_find(block, CP_OBS_CLUSTER) ||
        cp_block_find(block, CP_UNS_COMPARE "/cluster"))
        return CP_OK;
    return add_figure(report, block, cp_plot_composition, by_cluster(block),
                      "The batches that the cells of each cluster come from.");
}

static cp_status show_markers(const cp_report *report, cp_block *block)
{
    const cp_plot_options options = {.by = cp_marker_column(block)};
    cp_feature_list markers = {.block = block};
    CP_TRY(cp_add_markers(&markers, 1, NULL));
    bool drawable = options.by && markers.count > 0;
    for (int64_t i = 0; i < markers.count; i++)
        drawable &= cp_is_normalized(block, markers.item[i].modality);
    if (drawable)
        CP_TRY(add_figure(report, block, cp_plot_dots, options,
                          "The strongest markers of each cluster, on uncorrected values."));
    if (cp_block_find(block, CP_UNS_MARKERS "/cluster")->rows > 0)
        return cp_report_markers(report, block);
    cp_html_element(report->page, "p", "No cluster has a marker.");
    return CP_OK;
}

static cp_status show_mixture(const cp_report *report, cp_block *block)
{
    if (cp_block_find(block, CP_OBS_VAGUE) && cp_block_newest(block, "obsm/*", CP_ROLE_EMBEDDING))
        CP_TRY(add_figure(report, block, cp_plot_vague, by_cluster(block),
                          "Vague cells are those whose cluster is least certain."));
    if (cp_block_find(block, CP_UNS_TRACE "/chain"))
        CP_TRY(add_figure(report, block, cp_plot_trace, (cp_plot_options){0},
                          "The course of the fit. Lines should level off."));
    CP_TRY(cp_report_table(report, block, "sources", NULL));
    return cp_report_table(report, block, "selection", NULL);
}

static cp_status show_lineages(const cp_report *report, cp_block *block)
{
    cp_plot_options options = by_cluster(block);
    const char *modality;
    options.top = 3;
    if (cp_find_modality(block, NULL, &modality) == CP_OK && cp_is_normalized(block, modality) &&
        cp_block_find(block, CP_UNS_LINEAGES "/column")->rows <= MOST_BLOCKS)
        CP_TRY(add_figure(report, block, cp_plot_pseudotime, options,
                          "The features that change most along the first lineage."));
    return cp_report_table(report, block, "lineages", NULL);
}

static cp_status show_metrics(const cp_report *report, cp_block *block)
{
    CP_TRY(cp_report_metrics(report, block));
    cp_html_element(report->page, "p class=\"aside\"",
                    "Higher is better. The manual’s page on judging defines each one.");
    return CP_OK;
}

static cp_status show_quality(const cp_report *report, cp_block *block)
{
    if (cp_block_find(block, CP_OBS_N_FEATURES)->kind == CP_DENSE)
        CP_TRY(add_figure(report, block, cp_plot_violins, (cp_plot_options){0},
                          "The cells that were kept, with their quartiles and median."));
    return cp_report_table(report, block, "qc", NULL);
}

typedef struct {
    const char *title;
    const char *needs; /* a pattern of frames */
    const char *hint;  /* what to say without them; NULL to leave the section out */
    cp_status (*show)(const cp_report *report, cp_block *block);
} section;

static const section sections[] = {
    {"Before and after", CP_OBSM_X_UNCORRECTED, "Add eigcorrect to see this.", show_correction},
    {"Matches", CP_UNS_CLUSTERS "/batch", "Add bipartite to see this.", show_matches},
    {"Shared and specific", CP_UNS_COMPARE "/cluster", "Add compare to see this.", show_comparison},
    {"Clusters", "obsm/X_*", "Add pca, snn, leiden and umap to see this.", show_cells},
    {"Markers", CP_UNS_MARKERS "/cluster", "Add markers to see this.", show_markers},
    {"Mixture model", CP_UNS_SOURCES "/modality", NULL, show_mixture},
    {"Pseudotime", CP_UNS_LINEAGES "/column", NULL, show_lineages},
    {"Metrics", CP_UNS_METRICS "/value", "Add metrics to see this.", show_metrics},
    {"Quality control", CP_OBS_N_FEATURES, "Add qc, after load, to see this.", show_quality},
    {"Settings", CP_UNS_HISTORY, NULL, cp_report_history},
};

static cp_status add_section(const cp_report *report, const section *part, cp_block *const *blocks,
                             int64_t count)
{
    int64_t found = 0;
    for (int64_t b = 0; b < count; b++) {
        if (!cp_block_newest(blocks[b], part->needs, NULL))
            continue;
        if (found++ == 0)
            cp_html_element(report->page, "h2", "%s", part->title);
        if (found > MOST_BLOCKS)
            continue;
        if (count > 1)
            cp_html_element(report->page, "h3", "%s", blocks[b]->name);
        CP_TRY(part->show(report, blocks[b]));
    }
    if (found > MOST_BLOCKS)
        cp_html_element(report->page, MISSING, "These are the first %d of %lld batches.",
                        MOST_BLOCKS, (long long)found);
    if (found == 0 && part->hint) {
        cp_html_element(report->page, "h2", "%s", part->title);
        cp_html_element(report->page, MISSING, "%s", part->hint);
    }
    return CP_OK;
}

/* The blocks as one, for their cell columns and history. Embeddings made in each block are
 * shown apart, so they are kept from the merge, which would say that it dropped them. */
static cp_status merge_columns(cp_arena *arena, cp_block *const *blocks, int64_t count,
                               cp_block **out)
{
    cp_block **view = CP_COPY(arena, cp_block *, blocks, count);
    for (int64_t b = 0; count > 1 && b < count; b++) {
        view[b] = cp_block_new(arena, blocks[b]->name, blocks[b]->cells);
        view[b]->pooled = blocks[b]->pooled;
        for (int64_t f = 0; f < blocks[b]->frames; f++)
            if (blocks[b]->frame[f]->user_supplied ||
                !cp_starts_with(blocks[b]->frame[f]->name, "obsm/"))
                cp_block_add(view[b], blocks[b]->frame[f]);
    }
    return cp_merge_blocks(arena, view, count, out);
}

static cp_status gather(cp_report *report, cp_block *common)
{
    cp_block *block = report->block;
    CP_TRY(cp_get_batches(block, &report->batches));
    if (cp_block_find(block, CP_UNS_CLUSTERS "/batch"))
        report->matching = block;
    else if (cp_block_find(common, CP_UNS_CLUSTERS "/batch"))
        report->matching = common;
    if (report->matching)
        CP_TRY(cp_get_match_graph(report->matching, &report->graph));
    report->corrected = cp_block_find(block, CP_OBSM_X_UNCORRECTED);
    if (!report->corrected)
        return CP_OK;
    return cp_get_before_after(&(cp_plot){block, &report->options->plot, report->model, NULL},
                               &report->sample);
}

cp_status cp_write_report(cp_arena *arena, cp_block *const *blocks, int64_t count, cp_block *common,
                          const cp_report_options *options, const char **html)
{
    if (count == 0)
        return cp_fail("the stream holds no cells");
    cp_report report = {arena, options, cp_html_begin(arena, options->title),
                        .model = cp_canvas_new(arena, CP_FONT_FAMILY)};
    CP_TRY(merge_columns(arena, blocks, count, &report.block));
    CP_TRY(gather(&report, common));
    const cp_words batches = {report.batches.name, report.batches.levels, 0};
    cp_html_element(report.page, "p class=\"aside\"", "%s in %s: %s.",
                    cp_counted(arena, report.block->cells, "cell"),
                    cp_counted(arena, batches.count, "batch"),
                    cp_words_summary(arena, &batches, 8));
    CP_TRY(cp_report_answers(&report));
    for (const section *part = sections; part < sections + CP_LENGTH(sections); part++)
        if (cp_block_newest(report.block, part->needs, NULL))
            CP_TRY(add_section(&report, part, &report.block, 1));
        else if (cp_block_newest(common, part->needs, NULL))
            CP_TRY(add_section(&report, part, &common, 1));
        else
            CP_TRY(add_section(&report, part, blocks, count));
    cp_html_element(report.page, "p class=\"aside\"", "Made by cellpipe " CP_VERSION ".");
    *html = cp_html_end(report.page);
    return CP_OK;
}
