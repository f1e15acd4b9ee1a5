/* The three answers at the top of the report. See parts.h. */
#include "draw/axes.h"
#include "report/mixing.h"
#include "report/parts.h"

#include <math.h>
#include <string.h>

#define ANSWER "p class=\"answer\""

enum { MOST_NAMED = 6 };

/* Of the ideal share of neighbours from other batches: enough to call batches mixed, or partly. */
static const double WELL_MIXED = 0.7, PARTLY_MIXED = 0.35;
/* A greater fall in the share of neighbours from a cell's own cluster is called blurring. */
static const double BLURRING = 0.1;
/* A plain yes needs this share of the cells to be in matched clusters. */
static const double MOST_CELLS = 0.5;

static cp_status measure(const cp_report *report, cp_neighbour_shares shares[2])
{
    const cp_before_after *sample = &report->sample;
    const cp_match_graph *graph = &report->graph;
    const char **origin;
    CP_TRY(cp_get_text(report->block, CP_OBS_BATCH_CLUSTER, &origin));
    int32_t *batch = CP_NEW(report->arena, int32_t, 3 * sample->count);
    int32_t *cluster = batch + sample->count, *set = cluster + sample->count;
    for (int64_t i = 0; i < sample->count; i++) {
        batch[i] = report->batches.code[sample->cell[i]];
        cluster[i] = cp_index_find(graph->names, origin[sample->cell[i]]);
        set[i] = cluster[i] >= 0 && graph->matched[cluster[i]] ? graph->set[cluster[i]] : -1;
    }
    for (int side = CP_BEFORE; side <= CP_AFTER; side++)
        shares[side] = cp_share_neighbours(report->arena, &sample->near[side],
                                           &(cp_cell_origins){batch, cluster, set});
    return CP_OK;
}

static double matched_share(const cp_match_graph *graph)
{
    double cells = 0, matched = 0;
    for (int64_t c = 0; c < graph->batches.count; c++) {
        cells += graph->cells[c];
        matched += graph->matched[c] ? graph->cells[c] : 0;
    }
    return matched / fmax(cells, 1);
}

static cp_words list_unmatched_batches(const cp_report *report)
{
    const cp_labels *batches = &report->graph.batches;
    bool *matched = CP_NEW(report->arena, bool, batches->levels);
    for (int64_t c = 0; c < batches->count; c++)
        matched[batches->code[c]] |= report->graph.matched[c];
    cp_words names = {0};
    for (int32_t b = 0; b < batches->levels; b++)
        if (!matched[b])
            cp_words_add(report->arena, &names, batches->name[b]);
    return names;
}

static cp_status judge_correction(const cp_report *report)
{
    cp_html *page = report->page;
    cp_neighbour_shares shares[2];
    CP_TRY(measure(report, shares));
    const cp_neighbour_shares before = shares[CP_BEFORE], after = shares[CP_AFTER];
    const cp_words left_out = list_unmatched_batches(report);
    const double mixing = after.foreign / after.ideal;
    if (!isfinite(mixing))
        cp_html_element(page, ANSWER, "Too few matched cells were sampled to tell.");
    else if (mixing < PARTLY_MIXED)
        cp_html_element(page, ANSWER, "No: the batches still lie apart.");
    else if (mixing < WELL_MIXED)
        cp_html_element(page, ANSWER, "Partly: the batches overlap, but are not well mixed.");
    else if (before.faithful - after.faithful > BLURRING)
        cp_html_element(page, ANSWER, "Partly: the batches mix, but their clusters have blurred.");
    else if (left_out.count > 0)
        cp_html_element(page, ANSWER, "Partly: %s found no match.",
                        cp_counted(report->arena, left_out.count, "batch"));
    else if (matched_share(&report->graph) < MOST_CELLS)
        cp_html_element(page, ANSWER,
                        "Only for the %.0f%% of the cells that are in matched clusters.",
                        100 * matched_share(&report->graph));
    else
        cp_html_element(page, ANSWER, "Yes: matched clusters mix, and stay distinct.");

    if (isfinite(mixing))
        cp_html_element(
            page, "p",
            "In matched clusters, %.0f%% of a cell’s neighbours are from other batches, "
            "against %.0f%% before. Full mixing would give about %.0f%%.",
            100 * after.foreign, 100 * before.foreign, 100 * after.ideal);
    if (isfinite(before.faithful + after.faithful))
        cp_html_element(page, "p",
                        "Of its neighbours from its own batch, %.0f%% are in its own cluster, "
                        "against %.0f%% before.",
                        100 * after.faithful, 100 * before.faithful);
    if (left_out.count > 0)
        cp_html_element(page, "p", "No batch effect could be estimated for %s.",
                        cp_words_summary(report->arena, &left_out, MOST_NAMED));
    cp_html_element(page, "p class=\"aside\"", "This takes the matches to be right.");
    return CP_OK;
}

static cp_status say_if_it_worked(const cp_report *report)
{
    cp_html *page = report->page;
    if (report->batches.levels < 2) {
        cp_html_element(page, ANSWER, "There is one batch, and so nothing to integrate.");
    } else if (!report->corrected) {
        cp_html_element(page, ANSWER, "The stream holds no correction.");
        cp_html_element(page, "p", "The stages bipartite, eigcorrect and align make one.");
    } else if (!report->matching || !cp_block_find(report->block, CP_OBS_BATCH_CLUSTER)) {
        cp_html_element(page, ANSWER, "Judge by the pictures below.");
        cp_html_element(page, "p",
                        "The stream no longer holds the matches by which mixing is measured.");
    } else if (report->graph.evidence.count == 0) {
        cp_html_element(page, ANSWER, "No: nothing was matched, so nothing was corrected.");
        cp_html_element(page, "p",
                        "The batches may have no cell type in common, or too few cells.");
    } else {
        return judge_correction(report);
    }
    return CP_OK;
}

static cp_words list_unmatched_clusters(const cp_report *report)
{
    cp_words names = {0};
    for (int64_t c = 0; report->matching && c < report->graph.batches.count; c++)
        if (!report->graph.matched[c])
            cp_words_add(report->arena, &names, cp_index_names(report->graph.names)->item[c]);
    return names;
}

static cp_status say_what_matched(const cp_report *report)
{
    cp_arena *arena = report->arena;
    cp_html *page = report->page;
    const cp_match_graph *graph = &report->graph;
    if (!report->matching) {
        cp_html_element(page, ANSWER, "The stream holds no matches.");
        cp_html_element(page, "p", "The stage bipartite finds them.");
        return CP_OK;
    }
    const cp_words loose = list_unmatched_clusters(report);
    cp_html_element(page, ANSWER, "%lld of the batches’ %s, with %.0f%% of the cells.",
                    (long long)(graph->batches.count - loose.count),
                    cp_counted(arena, graph->batches.count, "cluster"), 100 * matched_share(graph));
    for (int32_t e = 0; e < graph->evidence.levels; e++) {
        cp_span similarity = CP_NO_SPAN;
        for (int64_t m = 0; m < graph->evidence.count; m++)
            if (graph->evidence.code[m] == e)
                cp_span_add(&similarity, graph->similarity[m]);
        cp_html_element(
            page, "p", "%s by %s%s.", cp_counted(arena, graph->evidence.size[e], "pair"),
            graph->evidence.name[e],
            similarity.low > similarity.high
                ? ""
                : cp_format(arena, "; the lowest similarity of markers is %.2f", similarity.low));
    }
    if (loose.count > 0)
        cp_html_element(page, "p", "No match: %s.", cp_words_summary(arena, &loose, MOST_NAMED));
    return CP_OK;
}

/* With several conditions a cluster has a row for each, and its strongest standing counts. */
static cp_status sum_up_comparison(const cp_report *report)
{
    cp_arena *arena = report->arena;
    cp_labels clusters;
    const char **status, **side;
    CP_TRY(cp_get_labels(report->block, CP_UNS_COMPARE "/cluster", &clusters));
    CP_TRY(cp_get_text(report->block, CP_UNS_COMPARE "/status", &status));
    CP_TRY(cp_get_text(report->block, CP_UNS_COMPARE "/specific_to", &side));
    const cp_members rows = cp_group_members(arena, clusters.code, clusters.count, clusters.levels);
    cp_words specific = {0}, undetermined = {0};
    for (int32_t c = 0; c < clusters.levels; c++) {
        cp_index *sides = cp_index_new(arena);
        bool unsure = false;
        for (int64_t m = rows.start[c]; m < rows.start[c + 1]; m++) {
            unsure |= !strcmp(status[rows.item[m]], "undetermined");
            if (!strcmp(status[rows.item[m]], "specific"))
                cp_index_add(sides, side[rows.item[m]]);
        }
        if (cp_index_names(sides)->count > 0)
            cp_words_add(arena, &specific,
                         cp_format(arena, "Cluster %s is specific to %s.", clusters.name[c],
                                   cp_words_summary(arena, cp_index_names(sides), 3)));
        else if (unsure)
            cp_words_add(arena, &undetermined, clusters.name[c]);
    }

    if (specific.count == 0)
        cp_html_element(report->page, ANSWER, "No cluster was shown to be specific.");
    else if (specific.count == 1)
        cp_html_element(report->page, ANSWER, "%s", specific.item[0]);
    else
        cp_html_element(report->page, ANSWER, "%lld clusters are specific.",
                        (long long)specific.count);
    for (int64_t i = 0; specific.count > 1 && i < CP_MIN(specific.count, MOST_NAMED); i++)
        cp_html_element(report->page, "p", "%s", specific.item[i]);
    cp_html_element(report->page, "p", "Shared: %lld of %s.",
                    (long long)(clusters.levels - specific.count - undetermined.count),
                    cp_counted(arena, clusters.levels, "cluster"));
    if (undetermined.count > 0)
        cp_html_element(report->page, "p", "Undetermined: %s.",
                        cp_words_summary(arena, &undetermined, MOST_NAMED));
    return CP_OK;
}

static cp_status say_what_is_specific(const cp_report *report)
{
    if (cp_block_find(report->block, CP_UNS_COMPARE "/status"))
        return sum_up_comparison(report);
    cp_html_element(report->page, ANSWER, "That was not tested.");
    cp_html_element(report->page, "p",
                    "The stage compare tells which clusters only one condition has.");
    if (list_unmatched_clusters(report).count > 0)
        cp_html_element(report->page, "p",
                        "A cluster with no match need not be specific: the other "
                        "batches may have its cells inside a larger one.");
    return CP_OK;
}

cp_status cp_report_answers(const cp_report *report)
{
    static const struct {
        const char *question;
        cp_status (*answer)(const cp_report *report);
    } cards[] = {
        {"Did the integration work?", say_if_it_worked},
        {"What was matched?", say_what_matched},
        {"What is specific?", say_what_is_specific},
    };
    cp_html_markup(report->page, "<section class=\"answers\">\n");
    for (int i = 0; i < CP_LENGTH(cards); i++) {
        cp_html_markup(report->page, "<div>");
        cp_html_element(report->page, "h2", "%s", cards[i].question);
        CP_TRY(cards[i].answer(report));
        cp_html_markup(report->page, "</div>\n");
    }
    cp_html_markup(report->page, "</section>\n");
    return CP_OK;
}
