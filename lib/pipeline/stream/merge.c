/* Which frames survive a merge, and in what form. */
#include "stream/merge.h"

#include "base/limits.h"
#include "base/log.h"
#include "stream/merging.h"
#include "stream/subset.h"

#include <string.h>

static cp_status name_batches(const cp_merge *merge)
{
    const char **batch = CP_RAW(merge->scratch, const char *, merge->merged->cells);
    cp_index *seen = cp_index_new(merge->scratch);
    for (int64_t b = 0, cell = 0; b < merge->blocks; b++) {
        cp_labels own;
        CP_TRY(cp_get_batches(merge->block[b], &own));
        for (int32_t l = 0; l < own.levels; l++) {
            if (cp_index_find(seen, own.name[l]) >= 0)
                return cp_fail("two batches are named \"%s\"", own.name[l]);
            cp_index_add(seen, own.name[l]);
        }
        for (int64_t i = 0; i < own.count; i++)
            batch[cell++] = own.name[own.code[i]];
    }
    cp_frame *frame = cp_put_text(merge->merged, CP_OBS_BATCH, batch, merge->merged->cells);
    cp_frame_set_categories(merge->merged->arena, frame,
                            &(cp_categories){*cp_index_names(seen), false});
    frame->by = "pool";
    frame->user_supplied = true;
    return CP_OK;
}

static bool are_batch_clusters(const cp_namesakes *parts)
{
    return !parts->user_supplied && !parts->joint &&
           cp_frame_has_role(parts->first, CP_ROLE_CLUSTERS);
}

/* Cluster 3 of one batch has nothing to do with cluster 3 of another, and the labels say so. */
static cp_status qualify_clusters(const cp_merge *merge, const cp_namesakes *parts)
{
    cp_array all = cp_array_new(merge->scratch, CP_UTF8, merge->merged->cells, 1);
    const char **text = all.data;
    for (int64_t b = 0; b < merge->blocks; text += merge->block[b++]->cells) {
        cp_labels own;
        if (!parts->frame[b])
            continue;
        CP_TRY(cp_get_labels(merge->block[b], parts->name, &own));
        for (int32_t l = 0; l < own.levels; l++)
            own.name[l] = cp_format(merge->scratch, "%s:%s", merge->block[b]->name, own.name[l]);
        for (int64_t i = 0; i < own.count; i++)
            text[i] = own.code[i] < 0 ? "" : own.name[own.code[i]];
    }
    const char *name = CP_NAME(merge->merged, "obs/batch_%s", parts->name + strlen("obs/"));
    cp_frame *frame = cp_merge_put(merge, parts, name, &all);
    frame->role = "";
    frame->categories = (cp_categories){0};
    return CP_OK;
}

/* The user's own column gives way if its name is needed for such labels. */
static const char *name_after_merge(const cp_merge *merge, const cp_namesakes *parts)
{
    const char *name = parts->name, *prefix = "obs/batch_";
    if (!parts->user_supplied || !cp_starts_with(name, prefix))
        return name;
    const cp_namesakes rival =
        cp_merge_find(merge, CP_NAME(merge->merged, "obs/%s", name + strlen(prefix)));
    if (!rival.first || !are_batch_clusters(&rival))
        return name;
    name = CP_NAME(merge->merged, "%s_input", parts->name);
    for (int n = 2; cp_merge_find(merge, name).first; n++)
        name = CP_NAME(merge->merged, "%s_input%d", parts->name, n);
    cp_note("your own %s is kept as %s", parts->name + strlen("obs/"), name + strlen("obs/"));
    return name;
}

static bool normalised_alike(const cp_merge *merge, const cp_namesakes *sizes)
{
    const char *matrix = CP_NAME(merge->merged, "X/%s", sizes->name + strlen(CP_OBS_SIZE("")));
    for (int64_t b = 0; b < merge->blocks; b++)
        if (!sizes->frame[b] && cp_block_find(merge->block[b], matrix))
            return false;
    return sizes->same_shape;
}

static cp_status stack_cell_frame(const cp_merge *merge, const cp_namesakes *parts,
                                  cp_words *left_out)
{
    const char *name = parts->name;
    const bool column = cp_starts_with(name, "obs/"), own = parts->user_supplied || parts->joint;
    bool keep = column || (cp_starts_with(name, "obsm/") && own && parts->same_shape);
    if (cp_starts_with(name, CP_OBS_SIZE("")) && !parts->user_supplied)
        keep = normalised_alike(merge, parts);
    if (!keep && parts->user_supplied && cp_starts_with(name, "obsm/"))
        cp_warn("%s differs in width between batches, and is left out", strchr(name, '/') + 1);
    else if (!keep)
        cp_add_short_name(merge->scratch, left_out, name);
    if (!keep || !strcmp(name, CP_OBS_BATCH))
        return CP_OK;
    if (column && are_batch_clusters(parts))
        return qualify_clusters(merge, parts);

    cp_array all;
    CP_TRY(cp_merge_arrays(merge, parts, NULL, merge->merged->cells, &all));
    cp_frame *frame = cp_merge_put(merge, parts, name_after_merge(merge, parts), &all);
    cp_release(all.data);
    /* Embeddings that came with separate files are kept, but must not pass for one space. */
    if (!column && !parts->joint)
        frame->role = "";
    return CP_OK;
}

/* Where each block's rows of a table go. The parts of a split share the rows of their old batch,
 * which only the first then gives. */
static cp_status place_batch_rows(const cp_merge *merge, const cp_namesakes *key,
                                  const int32_t **place, int32_t *rows)
{
    cp_index *given = cp_index_new(merge->scratch);
    for (int64_t b = 0; b < merge->blocks; b++) {
        cp_array batch;
        if (!key->frame[b])
            continue;
        CP_TRY(cp_array_decode(merge->scratch, key->frame[b], &batch));
        const char **name = cp_array_convert(merge->scratch, &batch, CP_UTF8).data;
        const int64_t earlier = cp_index_names(given)->count;
        int32_t *to = CP_RAW(merge->scratch, int32_t, batch.rows);
        for (int64_t r = 0; r < batch.rows; r++)
            to[r] = cp_index_add(given, name[r]) < earlier ? -1 : (*rows)++;
        place[b] = to;
    }
    return CP_OK;
}

/* `table` is "uns/NAME/". */
static cp_status stack_batch_table(const cp_merge *merge, const char *table)
{
    const int32_t **place = CP_NEW(merge->scratch, const int32_t *, merge->blocks);
    const cp_namesakes key = cp_merge_find(merge, cp_format(merge->scratch, "%sbatch", table));
    int32_t rows = 0;
    CP_TRY(place_batch_rows(merge, &key, place, &rows));
    const cp_words *columns = cp_merge_names(merge, table);
    for (int64_t c = 0; c < columns->count; c++) {
        cp_namesakes parts = cp_merge_find(merge, columns->item[c]);
        bool keyed = parts.same_shape;
        parts.everywhere = true;
        for (int64_t b = 0; b < merge->blocks; b++) {
            keyed &= key.frame[b] || !parts.frame[b];
            parts.everywhere &= parts.frame[b] || !key.frame[b];
        }
        cp_array all;
        if (!keyed)
            continue;
        CP_TRY(cp_merge_arrays(merge, &parts, place, rows, &all));
        cp_merge_put(merge, &parts, parts.name, &all);
    }
    return CP_OK;
}

/* A line that only some blocks have is followed by their names. */
static cp_status join_histories(const cp_merge *merge, const cp_namesakes *parts)
{
    cp_arena *arena = merge->scratch;
    cp_index *steps = cp_index_new(arena); /* position, a space, then the line */
    cp_words *holders = NULL;
    int64_t capacity = 0;
    for (int64_t b = 0; b < merge->blocks; b++) {
        const char **line = NULL;
        if (parts->frame[b])
            CP_TRY(cp_get_text(merge->block[b], parts->name, &line));
        for (int i = 0; line && i < parts->frame[b]->rows; i++) {
            const int64_t known = cp_index_names(steps)->count;
            const int32_t step = cp_index_add(steps, CP_NAME(merge->block[b], "%d %s", i, line[i]));
            holders = cp_reserve(arena, holders, &capacity, step + 1, sizeof *holders);
            if (step == known)
                holders[step] = (cp_words){0};
            cp_words_add(arena, &holders[step], merge->block[b]->name);
        }
    }
    cp_words lines = {0};
    for (int64_t s = 0; holders && s < cp_index_names(steps)->count; s++) {
        const char *line = strchr(cp_index_names(steps)->item[s], ' ') + 1;
        if (holders[s].count < merge->blocks)
            line = cp_format(arena, "%s  # %s", line, cp_words_summary(arena, &holders[s], 8));
        cp_words_add(arena, &lines, line);
    }
    cp_merge_put(merge, parts, parts->name, &(cp_array){CP_UTF8, lines.count, 1, lines.item});
    return CP_OK;
}

static cp_status join_other_frame(const cp_merge *merge, const cp_namesakes *parts)
{
    if (!strcmp(parts->name, CP_UNS_HISTORY))
        return join_histories(merge, parts);
    if (cp_is_batch_table(parts->name)) {
        const int length = (int)(strchr(parts->name + strlen("uns/"), '/') + 1 - parts->name);
        const char *table = cp_format(merge->scratch, "%.*s", length, parts->name);
        return cp_block_list(merge->merged, table).count ? CP_OK : stack_batch_table(merge, table);
    }
    if (parts->joint)
        cp_block_add(merge->merged, cp_frame_share(merge->merged->arena, parts->first));
    return CP_OK;
}

static cp_status join_modalities(const cp_merge *merge)
{
    const char *analysed = "";
    if (cp_block_newest(merge->block[0], "X/*", NULL))
        cp_find_modality(merge->block[0], NULL, &analysed);
    const cp_words *names = cp_merge_names(merge, "var/");
    for (int64_t i = 0; i < names->count; i++) {
        const char *rest = names->item[i] + strlen("var/"), *slash = strchr(rest, '/');
        if (!slash || strcmp(slash, "/id") != 0)
            continue;
        const char *modality = cp_format(merge->scratch, "%.*s", (int)(slash - rest), rest);
        CP_TRY(cp_merge_modality(merge, modality, !strcmp(modality, analysed)));
    }
    return CP_OK;
}

static const char *joint_name(cp_arena *arena, cp_block *const *blocks, int64_t count)
{
    if (count == 1)
        return blocks[0]->name;
    if (count == 2)
        return cp_format(arena, "%.400s+%.400s", blocks[0]->name, blocks[1]->name);
    return cp_format(arena, "%.400s+%lld", blocks[0]->name, (long long)count - 1);
}

/* The batches form a scale, such as time, if an ordered column repeats their names. */
static void order_batches(const cp_merge *merge)
{
    cp_block *merged = merge->merged;
    cp_frame *batches = cp_block_find(merged, CP_OBS_BATCH);
    const uint32_t digest = cp_frame_digest(batches);
    for (int64_t f = 0; f < merged->frames && !batches->categories.ordered; f++) {
        const cp_frame *frame = merged->frame[f];
        if (frame->categories.ordered && cp_starts_with(frame->name, "obs/") &&
            cp_frame_digest(frame) == digest)
            cp_frame_set_categories(merged->arena, batches, &frame->categories);
    }
}

cp_status cp_pool_blocks(cp_arena *arena, cp_block *const *blocks, int64_t count, cp_block **out)
{
    int64_t cells = 0;
    for (int64_t b = 0; b < count; b++)
        cells += blocks[b]->cells;
    if (cells > CP_MAX_CELLS)
        return cp_fail("the batches hold more than %d cells together", CP_MAX_CELLS);
    *out = cp_block_new(arena, joint_name(arena, blocks, count), cells);
    (*out)->pooled = true;
    const cp_merge merge = {cp_arena_new(arena), blocks, count, *out};
    CP_TRY(join_modalities(&merge));
    CP_TRY(name_batches(&merge));

    cp_words left_out = {0};
    const cp_words *names = cp_merge_names(&merge, "");
    for (int64_t i = 0; i < names->count; i++) {
        const cp_namesakes parts = cp_merge_find(&merge, names->item[i]);
        const bool of_modality = *cp_frame_modality(merge.scratch, parts.first);
        const bool of_cells = !of_modality && cp_frame_axis(parts.first) == CP_CELL_AXIS;
        if (of_cells)
            CP_TRY(stack_cell_frame(&merge, &parts, &left_out));
        else if (!of_modality)
            CP_TRY(join_other_frame(&merge, &parts));
        if (!of_cells && (parts.first->user_supplied || !of_modality) &&
            !cp_block_find(*out, parts.name))
            cp_add_short_name(merge.scratch, &left_out, parts.name);
    }
    order_batches(&merge);
    if (left_out.count)
        cp_note("dropped what holds only within a batch: %s",
                cp_words_summary(merge.scratch, &left_out, CP_MAX_FRAMES));
    cp_arena_free(merge.scratch);
    return CP_OK;
}

cp_status cp_merge_blocks(cp_arena *arena, cp_block *const *blocks, int64_t count, cp_block **out)
{
    *out = blocks[0];
    return count == 1 ? CP_OK : cp_pool_blocks(arena, blocks, count, out);
}
