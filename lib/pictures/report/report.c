#include "report/report.h"

#include "report/parts.h"
#include "stream/merge.h"

#include <string.h>

/* Batches that are not merged have results of their own. This many are shown. */
enum { MOST_BLOCKS = 12 };

const char *cp_report_names(const cp_report *report, const cp_words *names)
{
    return cp_words_summary(report->arena, names, CP_MOST_NAMED);
}

int64_t cp_count_rows(const cp_block *block, const char *frame)
{
    const cp_frame *found = cp_block_find(block, frame);
    return found ? found->rows : 0;
}

cp_plot cp_report_plot(const cp_report *report, cp_block *block, cp_plot_options *options)
{
    options->size = options->size > 0 ? options->size : report->options->plot.size;
    options->sample = report->options->plot.sample;
    options->seed = report->options->plot.seed;
    return (cp_plot){block, options, report->model, report->look,
                     block == report->block ? &report->sample : NULL};
}

cp_status cp_report_figure(const cp_report *report, cp_block *block, cp_plotter *draw,
                           cp_plot_options options, const char *caption)
{
    cp_labels groups = report->batches;
    if (options.by && groups.levels <= CP_MOST_GROUPS)
        CP_TRY(cp_get_groups(block, options.by, &groups));
    if (groups.levels > CP_MOST_GROUPS || groups.levels == 0) {
        cp_html_aside(report->page, "A figure is left out: it would have %d groups.",
                      groups.levels);
        return CP_OK;
    }
    cp_canvas *figure;
    const cp_plot plot = cp_report_plot(report, block, &options);
    CP_TRY(draw(&plot, &figure));
    return cp_html_figure(report->page, figure, &report->options->render, caption);
}

/* A part leaves nothing but its text on the page. All that it decodes and draws is freed. */
static cp_status write_part(const cp_report *report, cp_report_part *part, cp_block *block)
{
    cp_arena *lasting = block->scratch;
    cp_report own = *report;
    own.arena = block->scratch = cp_arena_new(lasting);
    own.model = cp_canvas_like(&(cp_canvas){.arena = own.arena, .font = report->model->font});
    const cp_status status = part(&own, block);
    block->scratch = lasting;
    cp_arena_free(own.arena);
    return status;
}

typedef struct {
    const char *title; /* parts in a row that have the same one share it */
    const char *needs; /* a pattern of frames */
    cp_report_part *show;
} section;

static const section sections[] = {
    {"Samples and quality", CP_OBS_BARCODE, cp_report_samples},
    {"Samples and quality", CP_OBS_BARCODE, cp_report_quality},
    {"Samples and quality", CP_UNS_HASHTAGS "/tag", cp_report_hashtags},
    {"Clusters and cell types", "obsm/X_*", cp_report_clusters},
    {"Clusters and cell types", CP_UNS_MARKERS "/cluster", cp_report_markers},
    {"Clusters and cell types", CP_UNS_SOURCES "/modality", cp_report_mixture},
    {"Integration", CP_OBSM_X_UNCORRECTED, cp_report_integration},
    {"Integration", CP_UNS_CLUSTERS "/batch", cp_report_matches},
    {"What differs", CP_UNS_COMPARE "/cluster", cp_report_differences},
    {"Pathways", CP_UNS_ENRICHMENT "/set", cp_report_pathways},
    {"Pseudotime", CP_UNS_LINEAGES "/column", cp_report_lineages},
    {"Metrics", CP_UNS_METRICS "/value", cp_report_metrics},
    {"Methods", CP_UNS_HISTORY, cp_report_methods},
};

/* `title` is that of the last heading on the page. */
static cp_status add_section(const cp_report *report, const section *part, cp_block *const *blocks,
                             int64_t count, const char **title)
{
    int64_t found = 0;
    for (int64_t b = 0; b < count; b++) {
        if (!cp_block_newest(blocks[b], part->needs, NULL) || found++ >= MOST_BLOCKS)
            continue;
        if (strcmp(*title, part->title) != 0)
            cp_html_element(report->page, "h2", "%s", *title = part->title);
        if (count > 1)
            cp_html_element(report->page, "h3", "%s", blocks[b]->name);
        CP_TRY(write_part(report, part->show, blocks[b]));
    }
    if (found > MOST_BLOCKS)
        cp_html_aside(report->page, "These are the first %d of %lld batches.", MOST_BLOCKS,
                      (long long)found);
    return CP_OK;
}

static cp_status add_sections(const cp_report *report, cp_block *const *blocks, int64_t count,
                              cp_block *common)
{
    const char *title = "";
    for (const section *part = sections; part < sections + CP_LENGTH(sections); part++)
        if (!strcmp(part->title, "Integration") && report->batches.levels < 2)
            continue;
        else if (cp_block_newest(report->block, part->needs, NULL))
            CP_TRY(add_section(report, part, &report->block, 1, &title));
        else if (cp_block_newest(common, part->needs, NULL))
            CP_TRY(add_section(report, part, &common, 1, &title));
        else
            CP_TRY(add_section(report, part, blocks, count, &title));
    return CP_OK;
}

static cp_status add_summary(const cp_report *report)
{
    static cp_report_part *const cards[] = {
        cp_sum_up_quality,     cp_sum_up_hashtags, cp_sum_up_types,   cp_sum_up_integration,
        cp_sum_up_differences, cp_sum_up_pathways, cp_sum_up_lineages};
    const cp_words batches = {report->batches.name, report->batches.levels, 0};
    const char *cells = cp_counted(report->arena, report->block->cells, "cell");
    if (batches.count == 1)
        cp_html_aside(report->page, "%s from %s.", cells, batches.item[0]);
    else
        cp_html_aside(report->page, "%s in %s: %s.", cells,
                      cp_counted(report->arena, batches.count, "batch"),
                      cp_words_summary(report->arena, &batches, 8));
    cp_html_markup(report->page, "<section class=\"answers\">\n");
    for (int i = 0; i < CP_LENGTH(cards); i++) {
        CP_TRY(write_part(report, cards[i], report->block));
        cp_html_close_card(report->page);
    }
    cp_html_markup(report->page, "</section>\n");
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
    CP_TRY(cp_read_history(block, &report->history));
    cp_block *holder = cp_block_find(block, CP_UNS_CLUSTERS "/batch") ? block : common;
    if (cp_block_find(holder, CP_UNS_CLUSTERS "/batch")) {
        report->matching = holder;
        CP_TRY(cp_get_match_graph(holder, &report->graph));
    }
    report->corrected = report->batches.levels > 1 && cp_block_find(block, CP_OBSM_X_UNCORRECTED);
    return report->corrected ? cp_judge_integration(report) : CP_OK;
}

cp_status cp_write_report(cp_arena *arena, cp_block *const *blocks, int64_t count, cp_block *common,
                          const cp_report_options *options, const char **html)
{
    if (count == 0)
        return cp_fail("the stream holds no cells");
    cp_report report = {arena, options, cp_html_begin(arena, options->title),
                        .model = cp_canvas_new(arena, CP_FONT_FAMILY)};
    CP_TRY(cp_look_new(arena, &options->look, &report.look));
    cp_look_set_blocks(report.look, blocks, count);
    CP_TRY(merge_columns(arena, blocks, count, &report.block));
    CP_TRY(gather(&report, common));
    CP_TRY(add_summary(&report));
    CP_TRY(add_sections(&report, blocks, count, common));
    CP_TRY(cp_check_look(report.look));
    *html = cp_html_end(report.page);
    return CP_OK;
}
