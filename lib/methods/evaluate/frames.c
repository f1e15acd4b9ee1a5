#include "evaluate/frames.h"

#include "base/log.h"
#include "base/order.h"
#include "evaluate/ordering.h"
#include "evaluate/panel_frames.h"
#include "evaluate/silhouette.h"
#include "stream/cells.h"
#include "stream/structs.h"

#include <math.h>

typedef struct {
    const char *metric;
    double value;
    const char *embedding;
} metric_row;

typedef struct {
    const char *cluster;
    int32_t cells;
    double ilisi, clisi;
    const char *embedding;
} lisi_row;

static const cp_field metric_columns[] = {CP_FIELD(metric_row, metric),
                                          CP_FIELD(metric_row, value),
                                          CP_FIELD(metric_row, embedding),
                                          {0}};

static const cp_field lisi_columns[] = {CP_FIELD(lisi_row, cluster),   CP_FIELD(lisi_row, cells),
                                        CP_FIELD(lisi_row, ilisi),     CP_FIELD(lisi_row, clisi),
                                        CP_FIELD(lisi_row, embedding), {0}};

typedef struct {
    cp_arena *arena;
    metric_row *row;
    int64_t count, capacity;
} metric_table;

static void add_row(metric_table *t, const char *metric, double value, const char *embedding)
{
    t->row = cp_reserve(t->arena, t->row, &t->capacity, t->count + 1, sizeof *t->row);
    t->row[t->count++] = (metric_row){metric, value, embedding};
}

static void add_scores(metric_table *t, const cp_scores *scores, const cp_labels *labels,
                       const char *embedding)
{
    for (cp_metric m = 0; m < CP_METRICS; m++)
        if (scores->attempted[m])
            add_row(t, cp_metric_name(m), scores->value[m], embedding);
    for (int32_t l = 0; scores->specificity && l < labels->levels; l++)
        if (!isnan(scores->specificity[l]))
            add_row(t, cp_format(t->arena, "specificity:%s", labels->name[l]),
                    scores->specificity[l], embedding);
}

static void summarise(cp_arena *arena, const cp_scores *scores, const char *title)
{
    static const cp_metric headline[] = {CP_PCR_BATCH, CP_ILISI, CP_KBET, CP_CLISI, CP_NMI, CP_ARI};
    cp_words parts = {0};
    for (int i = 0; i < CP_LENGTH(headline); i++)
        if (!isnan(scores->value[headline[i]]))
            cp_words_add(arena, &parts,
                         cp_format(arena, "%s %.3f", cp_metric_name(headline[i]),
                                   scores->value[headline[i]]));
    if (scores->resolution > 0)
        cp_words_add(arena, &parts, cp_format(arena, "at resolution %g", scores->resolution));
    if (parts.count > 0)
        cp_note("%s: %s", title, cp_words_summary(arena, &parts, 10));
}

static void add_ranks(metric_table *t, const cp_scores *scores, const cp_words *names)
{
    const int count = (int)names->count;
    double *shortfall = CP_RAW(t->arena, double, count);
    for (int e = 0; e < count; e++) {
        const cp_mean_ranks ranks = cp_rank_method(scores, count, e);
        add_row(t, "batch_score", ranks.batch, names->item[e]);
        add_row(t, "biology_score", ranks.biology, names->item[e]);
        add_row(t, "overall", ranks.overall, names->item[e]);
        shortfall[e] = -ranks.overall;
    }
    const int32_t *order = cp_order(t->arena, shortfall, count);
    cp_words ranking = {0};
    for (int e = 0; e < count && !isnan(shortfall[order[e]]); e++)
        cp_words_add(t->arena, &ranking,
                     cp_format(t->arena, "%s %.2f", names->item[order[e]], -shortfall[order[e]]));
    if (ranking.count > 0)
        cp_note("mean ranks, best first: %s", cp_words_summary(t->arena, &ranking, 20));
}

static cp_status get_times(cp_block *block, const char *column, double **out)
{
    return cp_get_doubles(block, CP_NAME(block, "obs/%s", column), out);
}

/* These use every cell that has both times, labelled or not. */
static cp_status add_trajectory(metric_table *t, cp_block *block, const cp_metrics_request *request)
{
    double *time, *other;
    CP_TRY(get_times(block, request->pseudotime, &time));
    if (request->true_time) {
        CP_TRY(get_times(block, request->true_time, &other));
        const cp_concordance order = cp_concord(t->arena, time, other, block->cells);
        add_row(t, "pos", order.pos, "");
        add_row(t, "kendall", order.kendall, "");
        cp_note("%s against %s: pos %.3f, kendall %.3f", request->pseudotime, request->true_time,
                order.pos, order.kendall);
    }
    if (!request->time_alone)
        return CP_OK;
    cp_labels batches;
    CP_TRY(get_times(block, request->time_alone, &other));
    CP_TRY(cp_get_groups(block, request->batch, &batches));
    const cp_members cells = cp_group_members(t->arena, batches.code, block->cells, batches.levels);
    for (int32_t b = 0; b < batches.levels; b++)
        add_row(t, cp_format(t->arena, "pearson:%s", batches.name[b]),
                cp_pearson(time, other, cells.item + cells.start[b], batches.size[b]), "");
    return CP_OK;
}

static void put_cell_values(cp_block *block, const cp_panel *panel, const char *name,
                            const double *values)
{
    if (!values)
        return;
    double *all = CP_RAW(block->scratch, double, block->cells);
    for (int64_t i = 0; i < block->cells; i++)
        all[i] = NAN;
    for (int64_t i = 0; i < panel->count; i++)
        all[panel->cell[i]] = values[i];
    cp_put_doubles(block, name, all, block->cells, 1);
}

static double median_among(cp_arena *arena, const double *values, const int32_t *cells,
                           int64_t count)
{
    if (!values)
        return NAN;
    double *own = CP_RAW(arena, double, count);
    for (int64_t i = 0; i < count; i++)
        own[i] = values[cells[i]];
    return cp_quantile(own, count, 0.5);
}

static void put_lisi(cp_block *block, const cp_panel *panel, const cp_scores *scores)
{
    cp_arena *arena = block->scratch;
    const cp_labels *groups = &panel->groups;
    put_cell_values(block, panel, CP_OBS_ILISI, scores->ilisi);
    put_cell_values(block, panel, CP_OBS_CLISI, scores->clisi);
    if (groups->levels == 0)
        return;
    const cp_members members = cp_group_members(arena, groups->code, groups->count, groups->levels);
    const int64_t count = panel->embeddings.count * groups->levels;
    lisi_row *rows = CP_RAW(arena, lisi_row, count);
    for (int64_t r = 0; r < count; r++) {
        const int64_t e = r / groups->levels, g = r % groups->levels, size = groups->size[g];
        const int32_t *cells = members.item + members.start[g];
        rows[r] = (lisi_row){
            groups->name[g], (int32_t)size, median_among(arena, scores[e].ilisi, cells, size),
            median_among(arena, scores[e].clisi, cells, size), panel->embeddings.item[e]};
    }
    cp_put_structs(block, CP_UNS_LISI, lisi_columns, rows, count);
}

/* With a NULL embedding, judges the clusters alone. */
static cp_status judge(metric_table *t, cp_block *block, const cp_panel *panel,
                       const char *embedding, const cp_score_options *options, cp_random random,
                       cp_scores *out)
{
    cp_dense points = {0};
    if (embedding)
        CP_TRY(cp_panel_points(block, panel, embedding, &points));
    CP_TRY(cp_score(t->arena, embedding ? &points : NULL, &panel->truth, options, random, out));
    cp_release(points.value);
    add_scores(t, out, panel->truth.labels, embedding);
    summarise(t->arena, out, embedding ? embedding : block->name);
    return CP_OK;
}

cp_status cp_put_metrics(cp_block *block, const cp_metrics_request *request, cp_random random)
{
    cp_panel panel;
    CP_TRY(cp_get_panel(block, request, &panel));
    const cp_words *names = &panel.embeddings;
    metric_table table = {.arena = block->scratch};
    if (request->true_time || request->time_alone)
        CP_TRY(add_trajectory(&table, block, request));

    cp_scores *scores = CP_NEW(block->scratch, cp_scores, names->count + 1);
    if (names->count == 0 && request->label && request->clusters)
        CP_TRY(judge(&table, block, &panel, NULL, &request->options, random, scores));
    for (int64_t e = 0; e < names->count; e++)
        CP_TRY(judge(&table, block, &panel, names->item[e], &request->options, random, &scores[e]));
    if (names->count > 0 && panel.truth.batches->levels == 1)
        cp_note("%s is one batch, so mixing is NA: pool batches first, or name --batch",
                block->name);
    if (scores->sampled)
        cp_note("silhouettes are of at most %d cells of each group against %d; --exact uses all",
                CP_SILHOUETTES_SCORED, CP_SILHOUETTES_AGAINST);
    if (names->count > 1)
        add_ranks(&table, scores, names);

    cp_put_structs(block, CP_UNS_METRICS, metric_columns, table.row, table.count);
    if (names->count > 0)
        put_lisi(block, &panel, scores);
    return CP_OK;
}
