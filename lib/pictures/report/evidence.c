/* Gathers what the verdict on the integration rests on. See parts.h. */
#include "base/groups.h"
#include "graph/frames.h"
#include "plot/variables.h"
#include "report/parts.h"

#include <math.h>
#include <string.h>

/* Those that snn found, if it searched this embedding. */
static cp_status get_all_neighbours(const cp_report *report, cp_neighbours *out)
{
    const cp_before_after *sample = &report->sample;
    cp_block *block = report->block;
    *out = sample->near[CP_AFTER];
    if (sample->count == block->cells)
        return CP_OK;
    CP_TRY(cp_get_neighbours(block, sample->frame[CP_AFTER], out->k, out));
    if (out->index)
        return CP_OK;
    cp_dense points;
    CP_TRY(cp_get_dense(block, sample->frame[CP_AFTER], &points));
    *out = cp_knn(block->scratch, &points, out->k, CP_SEARCH_AUTO);
    cp_release(points.value);
    return CP_OK;
}

static const char *cluster_name(const cp_match_graph *graph, int32_t cluster)
{
    return cp_index_names(graph->names)->item[cluster];
}

/* A match without a probability is taken as sure. */
static void weigh_matches(const cp_match_graph *graph, cp_judgement *out)
{
    for (int64_t m = 0; m < graph->evidence.count; m++)
        for (int side = 0; side < 2; side++) {
            const int32_t c = graph->end[side][m];
            const double probability = graph->probability ? graph->probability[m] : 1;
            if (!out->cluster[c].matched || probability > out->cluster[c].probability) {
                out->cluster[c].matched = true;
                out->cluster[c].probability = probability;
                out->partner[c] = cluster_name(graph, graph->end[!side][m]);
            }
        }
}

/* For a cluster that may as well have a partner as not. */
static const double EVEN_ODDS = 0.5;

/* Without the table of refused pairs, nothing says that an unmatched cluster is a type apart. */
static cp_status weigh_refusals(cp_block *block, const cp_match_graph *graph, cp_judgement *out)
{
    const bool known = cp_block_find(block, CP_UNS_REFUSED "/probability");
    for (int64_t c = 0; !known && c < graph->batches.count; c++)
        if (!out->cluster[c].matched)
            out->cluster[c].probability = EVEN_ODDS;
    if (!known)
        return CP_OK;
    const char **batch[2], **cluster[2];
    double *probability;
    for (int side = 0; side < 2; side++) {
        CP_TRY(cp_get_text(block, CP_NAME(block, CP_UNS_REFUSED "/batch_%c", "ab"[side]),
                           &batch[side]));
        CP_TRY(cp_get_text(block, CP_NAME(block, CP_UNS_REFUSED "/cluster_%c", "ab"[side]),
                           &cluster[side]));
    }
    CP_TRY(cp_get_doubles(block, CP_UNS_REFUSED "/probability", &probability));
    for (int64_t e = 0; e < 2 * cp_count_rows(block, CP_UNS_REFUSED "/probability"); e++) {
        const int64_t r = e / 2, side = e % 2;
        const int32_t c =
            cp_index_find(graph->names, CP_NAME(block, "%s:%s", batch[side][r], cluster[side][r]));
        if (c >= 0 && !out->cluster[c].matched && probability[r] > out->cluster[c].probability) {
            out->cluster[c].probability = probability[r];
            out->partner[c] = CP_NAME(block, "%s:%s", batch[!side][r], cluster[!side][r]);
        }
    }
    return CP_OK;
}

/* A batch's own cluster numbers mean little to the reader, so each gets its main cell type. */
static cp_status find_types(const cp_report *report, const cp_cell_origins *cells,
                            const char **type)
{
    cp_block *block = report->block;
    const char *column = cp_type_column(report, block);
    column = column ? column : cp_grouping_column(block, NULL);
    if (!strcmp(column, "batch"))
        return CP_OK;
    cp_labels both[2] = {{block->cells, cells->clusters, (int32_t *)cells->cluster, NULL, NULL}};
    CP_TRY(cp_get_groups(block, column, &both[1]));
    const cp_crossing parts = cp_cross(block->scratch, both, 2);
    int64_t *most = CP_NEW(block->scratch, int64_t, cells->clusters);
    for (int32_t p = 0; p < parts.groups; p++) {
        const int32_t cell = parts.first[p], c = cells->cluster[cell];
        if (parts.size[p] > most[c]) {
            most[c] = parts.size[p];
            type[c] = cp_group_title(block->scratch, column, both[1].name[both[1].code[cell]]);
        }
    }
    return CP_OK;
}

/* Before and after are set side by side on the sample. Returns the blurring. */
static double compare_sample(const cp_report *report, const cp_cell_origins *all,
                             cp_judgement *found)
{
    const cp_before_after *sample = &report->sample;
    int32_t *batch = CP_NEW(report->arena, int32_t, 2 * sample->count),
            *cluster = batch + sample->count;
    for (int64_t i = 0; i < sample->count; i++) {
        batch[i] = all->batch[sample->cell[i]];
        cluster[i] = all->cluster[sample->cell[i]];
    }
    const cp_cell_origins cells = {batch, cluster, all->set, all->clusters};
    for (int side = CP_BEFORE; side <= CP_AFTER; side++) {
        const cp_cluster_mixing *mixing =
            cp_mix_clusters(report->arena, &sample->near[side], &cells);
        for (int32_t c = 0; c < cells.clusters; c++) {
            found->foreign[side] += mixing[c].foreign * mixing[c].cells / (double)sample->count;
            found->cluster[c].rise += side == CP_AFTER ? mixing[c].foreign : -mixing[c].foreign;
        }
    }
    return cp_faithful_share(&sample->near[CP_BEFORE], &cells) -
           cp_faithful_share(&sample->near[CP_AFTER], &cells);
}

cp_status cp_judge_integration(cp_report *report)
{
    cp_block *block = report->block;
    cp_arena *arena = report->arena;
    const cp_match_graph *graph = &report->graph;
    CP_TRY(cp_get_before_after(&(cp_plot){.block = block, .options = &report->options->plot},
                               &report->sample));
    if (!report->matching || !cp_block_find(block, CP_OBS_BATCH_CLUSTER))
        return CP_OK;
    const char **origin;
    cp_neighbours near;
    CP_TRY(cp_get_text(block, CP_OBS_BATCH_CLUSTER, &origin));
    CP_TRY(get_all_neighbours(report, &near));
    int32_t *cluster = CP_NEW(arena, int32_t, block->cells);
    for (int64_t i = 0; i < block->cells; i++)
        cluster[i] = cp_index_find(graph->names, origin[i]);
    const cp_cell_origins cells = {report->batches.code, cluster, graph->set,
                                   (int32_t)graph->batches.count};

    cp_judgement *found = CP_NEW(arena, cp_judgement, 1);
    found->cluster = CP_NEW(arena, cp_cluster_evidence, cells.clusters);
    found->partner = CP_NEW(arena, const char *, cells.clusters);
    found->type = CP_NEW(arena, const char *, cells.clusters);
    const cp_cluster_mixing *mixing = cp_mix_clusters(arena, &near, &cells);
    for (int32_t c = 0; c < cells.clusters; c++)
        found->cluster[c].mixing = mixing[c];
    if (report->sample.count < block->cells) {
        cp_release(near.index);
        cp_release(near.distance);
    }
    weigh_matches(graph, found);
    CP_TRY(weigh_refusals(report->matching, graph, found));
    CP_TRY(find_types(report, &cells, found->type));
    const double blurring = compare_sample(report, &cells, found);
    found->verdict =
        cp_reach_verdict(arena, found->cluster, cells.clusters, blurring, &CP_VERDICT_LIMITS);
    report->judgement = found;
    return CP_OK;
}
