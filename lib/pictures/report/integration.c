/* The verdict on the integration, and the pictures and tables behind it. */
#include "base/order.h"
#include "plot/variables.h"
#include "report/parts.h"

#include <math.h>
#include <string.h>

#define QUESTION "Did the integration work?"

static const struct {
    const char *heading; /* of a list of such clusters */
    const char *finding, *remedy;
} STANDING[CP_STANDINGS] = {
    [CP_OWN_CLUSTER] = {"Found in one batch only", "no match in another batch", NULL},
    [CP_UNMIXED_CLUSTER] = {"Matched, but not mixed", "matched, but not mixed",
                            "Where matched clusters do not mix, compare their quality and markers. "
                            "If they are one type, label the cells and rerun with --label; if not, "
                            "remove the match and "
                            "rerun with --matches."},
    [CP_DOUBTFUL_CLUSTER] =
        {"Doubtful matches", "doubtful match",
         "Check each doubtful match against its markers. Remove a wrong one from the table of "
         "“show matches”, and give that to --matches; or raise bipartite’s --threshold."},
    [CP_MISSED_CLUSTER] = {"Possibly missed matches", "possibly a missed match",
                           "An unmatched cluster may be a type that other batches have too. If its "
                           "markers say so, add the pair to the table for --matches, label the "
                           "cells for --label, or lower "
                           "bipartite’s --threshold."},
};

/* The clusters by falling size. */
static const int32_t *order_clusters(const cp_report *report)
{
    double *key = CP_NEW(report->arena, double, report->graph.batches.count);
    for (int64_t c = 0; c < report->graph.batches.count; c++)
        key[c] = -report->judgement->cluster[c].mixing.cells;
    return cp_order(report->arena, key, report->graph.batches.count);
}

static bool stands(const cp_judgement *found, int32_t cluster, cp_cluster_standing standing)
{
    return found->verdict.standing[cluster] == standing && found->cluster[cluster].mixing.cells > 0;
}

/* By cell type where that is known; the section's table has each cluster's own number. */
static void name_clusters(const cp_report *report, cp_cluster_standing standing)
{
    enum { MOST_NAMED = 4 };
    const cp_judgement *found = report->judgement;
    const cp_labels *batches = &report->graph.batches;
    const int32_t *order = order_clusters(report);
    cp_index *names = cp_index_new(report->arena);
    for (int64_t i = 0; i < batches->count; i++) {
        const int32_t c = order[i];
        if (!stands(found, c, standing))
            continue;
        const char *name = cp_index_names(report->graph.names)->item[c];
        if (found->type[c] && strcmp(found->type[c], "unknown") != 0)
            name = cp_format(report->arena, "%s in %s", found->type[c],
                             batches->name[batches->code[c]]);
        if ((standing == CP_DOUBTFUL_CLUSTER || standing == CP_MISSED_CLUSTER) && found->partner[c])
            name = cp_format(report->arena, "%s (probability %.2f)", name,
                             found->cluster[c].probability);
        cp_index_add(names, name);
    }
    if (cp_index_names(names)->count > 0)
        cp_html_text(report->page, "%s: %s.", STANDING[standing].heading,
                     cp_words_summary(report->arena, cp_index_names(names), MOST_NAMED));
}

static const char *answer(const cp_report *report)
{
    const cp_integration_verdict *verdict = &report->judgement->verdict;
    const bool matched = report->graph.evidence.count > 0;
    if (verdict->answer == CP_VERDICT_YES)
        return matched ? "Yes: the batches mix where they share a cell type."
                       : "Yes: no shared cell type was found, so the batches were kept apart.";
    if (verdict->answer == CP_VERDICT_NO)
        return matched ? "No: the batches still lie apart."
                       : "No: nothing was matched, so nothing was corrected.";
    switch (verdict->cause) {
    case CP_APART_CAUSE:
        return cp_format(report->arena,
                         "Partly: %.0f%% of the cells lie apart, and perhaps should not.",
                         100 * verdict->apart);
    case CP_UNMIXED_CAUSE:
        return "Partly: the batches overlap, but are not well mixed.";
    case CP_BLURRED_CAUSE:
        return "Partly: the correction has blurred the batches’ own clusters.";
    case CP_MISSED_CAUSE:
        return "Partly: a shared cell type may have been missed.";
    default:
        return "Partly: the batches mix, but some matches are doubtful.";
    }
}

cp_status cp_sum_up_integration(const cp_report *report, cp_block *block)
{
    static const cp_card_tone tones[] = {[CP_VERDICT_YES] = CP_GOOD_CARD,
                                         [CP_VERDICT_PARTLY] = CP_DOUBTFUL_CARD,
                                         [CP_VERDICT_NO] = CP_BAD_CARD};
    const cp_judgement *found = report->judgement;
    (void)block;
    if (!found)
        return CP_OK;
    cp_html_open_card(report->page, tones[found->verdict.answer], QUESTION, answer(report));
    const double *share = found->verdict.share,
                 mixed = share[CP_MIXED_CLUSTER] + share[CP_DOUBTFUL_CLUSTER];
    if (report->graph.evidence.count > 0)
        cp_html_text(report->page,
                     "%.0f%% of the cells are in clusters that mix with other batches%s.",
                     100 * mixed,
                     share[CP_OWN_CLUSTER] < 0.005
                         ? ""
                         : cp_format(report->arena, ", and %.0f%% in clusters of one batch alone",
                                     100 * share[CP_OWN_CLUSTER]));
    for (cp_cluster_standing s = CP_UNMIXED_CLUSTER; s < CP_STANDINGS; s++)
        if (found->verdict.answer != CP_VERDICT_YES || s == CP_UNMIXED_CLUSTER)
            name_clusters(report, s);
    name_clusters(report, CP_OWN_CLUSTER);
    if (found->verdict.answer != CP_VERDICT_YES)
        cp_html_aside(report->page, "The section on integration says what to try.");
    return CP_OK;
}

static void list_cluster(const cp_report *report, int32_t c, bool typed)
{
    const cp_judgement *found = report->judgement;
    const cp_cluster_evidence *cluster = &found->cluster[c];
    cp_html *page = report->page;
    cp_html_row(page);
    cp_html_cell(page, cp_index_names(report->graph.names)->item[c]);
    if (typed)
        cp_html_cell(page, found->type[c] ? found->type[c] : "");
    cp_html_number(page, cluster->mixing.cells, true);
    cp_html_cell(page, STANDING[found->verdict.standing[c]].finding);
    cp_html_percent(page, cluster->mixing.foreign);
    cp_html_percent(page, cluster->matched ? cluster->mixing.ideal : NAN);
    cp_html_cell(page, found->partner[c] ? found->partner[c] : "");
    cp_html_figures(page, found->partner[c] && report->graph.probability
                              ? cp_grouped(report->arena, cluster->probability, 2)
                              : "–");
}

static void list_troubles(const cp_report *report)
{
    const cp_judgement *found = report->judgement;
    const int64_t clusters = report->graph.batches.count;
    const int32_t *order = order_clusters(report);
    int32_t *listed = CP_NEW(report->arena, int32_t, clusters);
    int64_t count = 0;
    bool typed = false;
    for (int64_t i = 0; i < clusters; i++)
        if (found->verdict.standing[order[i]] != CP_MIXED_CLUSTER &&
            found->cluster[order[i]].mixing.cells > 0) {
            listed[count++] = order[i];
            typed |= found->type[order[i]] != NULL;
        }
    if (count == 0)
        return;
    const char *headings[] = {
        "batch:cluster",  "mostly",  "cells",       "finding", "neighbours from other batches",
        "if fully mixed", "partner", "probability", NULL};
    headings[!typed] = headings[0];
    cp_html_element(report->page, "h3", "Clusters to check");
    cp_report_open_table(report, NULL, count, headings + !typed);
    for (int64_t i = 0; i < CP_MIN(count, CP_MOST_TABLE_ROWS); i++)
        list_cluster(report, listed[i], typed);
    cp_html_close_table(report->page);
    cp_html_aside(report->page, "These are each batch’s own clusters, found before correction. The "
                                "probability is that of being one cell type with the partner.");
}

static void advise(const cp_report *report)
{
    const cp_integration_verdict *verdict = &report->judgement->verdict;
    if (verdict->answer == CP_VERDICT_YES)
        return;
    cp_html_element(report->page, "h3", "What to try");
    for (int s = 0; s < CP_STANDINGS; s++)
        if (STANDING[s].remedy && verdict->share[s] > 0)
            cp_html_text(report->page, "%s", STANDING[s].remedy);
    if (verdict->cause != CP_BLURRED_CAUSE)
        return;
    if (!strcmp(cp_step_setting(cp_last_step(&report->history, "eigcorrect"), "--method", ""),
                "paper"))
        cp_html_text(report->page,
                     "The published correction tends to blur cell types. Rerun without --paper.");
    else
        cp_html_text(report->page,
                     "Blurring follows when one cluster is matched to two different types. Look "
                     "for such a chain among the matches, and remove it with --matches.");
}

cp_status cp_report_integration(const cp_report *report, cp_block *block)
{
    const char *types = cp_type_column(report, block);
    const cp_judgement *found = report->judgement;
    CP_TRY(cp_report_figure(
        report, block, cp_plot_integration,
        (cp_plot_options){.by = cp_grouping_column(block, types), .no_labels = types},
        "The same cells before and after correction. Batches should overlap where they have the "
        "same cell type, and nowhere else."));
    if (!found)
        return CP_OK;
    cp_html_text(report->page,
                 "After correction, %.0f%% of a cell’s nearest neighbours are from other batches, "
                 "against %.0f%% before.",
                 100 * found->foreign[CP_AFTER], 100 * found->foreign[CP_BEFORE]);
    list_troubles(report);
    advise(report);
    return CP_OK;
}

cp_status cp_report_matches(const cp_report *report, cp_block *block)
{
    if (report->corrected)
        cp_html_open_fold(report->page, "The matches between batches");
    CP_TRY(cp_report_figure(report, block, cp_plot_matches, (cp_plot_options){0},
                            "Each batch’s own clusters, and the pairs taken to be one cell type. "
                            "The correction rests on these alone."));
    CP_TRY(cp_report_table(
        report, block,
        (cp_report_listing){
            CP_UNS_MATCHES,
            .columns =
                CP_COLUMNS({"batch_a", .heading = "batch"}, {"cluster_a", .heading = "cluster"},
                           {"batch_b", .heading = "batch"}, {"cluster_b", .heading = "cluster"},
                           {.name = "evidence"},
                           {.name = report->graph.probability ? "probability" : "similarity"})}));
    if (report->corrected)
        cp_html_close_fold(report->page);
    return CP_OK;
}
