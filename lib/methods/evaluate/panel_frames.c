#include "evaluate/panel_frames.h"

#include "base/groups.h"
#include "base/log.h"
#include "evaluate/mixing.h"
#include "stream/cells.h"

#include <math.h>
#include <string.h>

enum { BATCHES, LABELS, CLUSTERS, GROUPINGS };
enum { MOST_GROUPS = 10000 };

static cp_status ignore_labels(cp_arena *arena, const cp_metrics_request *request,
                               cp_labels *labels)
{
    bool *ignored;
    CP_TRY(cp_flag_levels(arena, labels, request->label, &request->ignored, &ignored));
    for (int64_t i = 0; i < labels->count; i++)
        if (labels->code[i] >= 0 && ignored[labels->code[i]])
            labels->code[i] = -1;
    return CP_OK;
}

static cp_status choose_cells(cp_block *block, const cp_metrics_request *request, cp_panel *out)
{
    cp_arena *arena = block->scratch;
    const char *column[GROUPINGS] = {request->batch, request->label, request->clusters};
    cp_labels *grouping = CP_NEW(arena, cp_labels, GROUPINGS);
    bool *lacking = CP_NEW(arena, bool, block->cells);
    for (int g = 0; g < GROUPINGS; g++) {
        if (!column[g])
            continue;
        CP_TRY(cp_get_groups(block, column[g], &grouping[g]));
        if (grouping[g].levels > MOST_GROUPS)
            return cp_fail("column \"%s\" has %d values: the limit for groups is %d", column[g],
                           grouping[g].levels, MOST_GROUPS);
        if (g == LABELS)
            CP_TRY(ignore_labels(arena, request, &grouping[g]));
        for (int64_t i = 0; i < block->cells; i++)
            lacking[i] |= grouping[g].code[i] < 0;
    }
    out->cell = CP_RAW(arena, int32_t, block->cells);
    for (int32_t i = 0; i < block->cells; i++)
        if (!lacking[i])
            out->cell[out->count++] = i;
    if (out->count == 0)
        return cp_fail("no cell of %s has a value in every column named", cp_block_title(block));
    if (out->count < block->cells)
        cp_note("left out %lld unlabelled cell%s", (long long)(block->cells - out->count),
                cp_plural(block->cells - out->count));

    const cp_labels **to[] = {&out->truth.batches, &out->truth.labels, &out->truth.clusters};
    for (int g = 0; g < GROUPINGS; g++)
        if (column[g]) {
            grouping[g] = cp_labels_take(arena, &grouping[g], out->cell, out->count);
            *to[g] = &grouping[g];
        }
    return CP_OK;
}

static cp_status add_embedding(cp_block *block, const char *wanted, cp_words *names)
{
    const char *frame;
    CP_TRY(cp_find_embedding(block, wanted, &frame));
    if (cp_words_find(names, frame + strlen("obsm/")) < 0)
        cp_words_add(block->scratch, names, frame + strlen("obsm/"));
    return CP_OK;
}

static cp_status choose_embeddings(cp_block *block, const cp_metrics_request *request,
                                   cp_words *names)
{
    for (int64_t e = 0; e < request->embeddings.count; e++)
        CP_TRY(add_embedding(block, request->embeddings.item[e], names));
    for (int64_t f = block->frames - 1; f >= 0 && (request->all || names->count == 0); f--) {
        const cp_frame *frame = block->frame[f];
        if (!cp_starts_with(frame->name, "obsm/") || !cp_frame_has_role(frame, CP_ROLE_EMBEDDING))
            continue;
        const char *name = frame->name + strlen("obsm/");
        if (cp_words_find(&request->external, name) < 0)
            CP_TRY(add_embedding(block, name, names));
    }
    for (int64_t e = 0; e < request->external.count; e++)
        CP_TRY(add_embedding(block, request->external.item[e], names));
    const bool other_work =
        (request->label && request->clusters) || request->true_time || request->time_alone;
    /* This fails, and names the stage to add. */
    return names->count == 0 && !other_work ? add_embedding(block, NULL, names) : CP_OK;
}

static cp_status get_before(cp_block *block, const char *name, cp_panel *panel)
{
    static const char *const usual[] = {"X_uncorrected", "X_pca"};
    for (int i = 0; i < CP_LENGTH(usual) && !name; i++)
        if (cp_block_find(block, CP_NAME(block, "obsm/%s", usual[i])))
            name = usual[i];
    if (!name)
        return CP_OK;
    cp_dense points;
    CP_TRY(cp_panel_points(block, panel, name, &points));
    if (panel->truth.batches->levels > 1)
        CP_TRY(
            cp_batch_variance(block->scratch, &points, panel->truth.batches, &panel->truth.before));
    cp_release(points.value);
    return CP_OK;
}

static cp_status get_groups(cp_block *block, const cp_metrics_request *request, cp_panel *panel)
{
    const char *column = request->clusters                      ? request->clusters
                         : cp_block_find(block, CP_OBS_CLUSTER) ? "cluster"
                                                                : request->label;
    if (!column)
        return CP_OK;
    cp_labels groups;
    CP_TRY(cp_get_groups(block, column, &groups));
    panel->groups = cp_labels_take(block->scratch, &groups, panel->cell, panel->count);
    return CP_OK;
}

cp_status cp_get_panel(cp_block *block, const cp_metrics_request *request, cp_panel *out)
{
    *out = (cp_panel){0};
    CP_TRY(choose_cells(block, request, out));
    if (request->specific.count > 0) {
        bool *specific;
        CP_TRY(cp_flag_levels(block->scratch, out->truth.labels, request->label, &request->specific,
                              &specific));
        out->truth.specific = specific;
    }
    CP_TRY(choose_embeddings(block, request, &out->embeddings));
    CP_TRY(get_before(block, request->before, out));
    return get_groups(block, request, out);
}

cp_status cp_panel_points(cp_block *block, const cp_panel *panel, const char *embedding,
                          cp_dense *out)
{
    const char *frame;
    cp_dense all;
    CP_TRY(cp_find_embedding(block, embedding, &frame));
    CP_TRY(cp_get_dense(block, frame, &all));
    *out = cp_dense_take(block->scratch, &all, panel->cell, panel->count);
    cp_release(all.value);
    for (int64_t at = 0; at < out->rows * out->cols; at++)
        if (!(fabsf(out->value[at]) < 1e15f)) { /* the bound keeps squared distances finite */
            const char **barcode;
            CP_TRY(cp_get_text(block, CP_OBS_BARCODE, &barcode));
            return cp_fail("embedding %s has a missing or absurdly large value for cell \"%s\"",
                           embedding, barcode[panel->cell[at / out->cols]]);
        }
    return CP_OK;
}
