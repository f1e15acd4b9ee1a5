/* Which frames a filter's output makes stale, and what its own frames were made from. */
#include "program/driver.h"

#include "base/limits.h"
#include "stream/subset.h"

#include <string.h>

static bool is_replaced(const cp_job *job, const char *name)
{
    return cp_name_matches_any(&job->writes, name);
}

/* True if a source of the frame is replaced, and the old one is not at hand to compare with. */
static bool is_stale_for_certain(const cp_job *job, const cp_block *block, const cp_frame *frame)
{
    for (int64_t i = 0; i < frame->from.count; i++) {
        const char *source = frame->from.item[i];
        if (is_replaced(job, source) &&
            (!cp_block_find(block, source) || cp_words_find(&job->driver->displaced, source) >= 0))
            return true;
    }
    return cp_made_from_any(frame, &block->dropped);
}

/* True if a merge will drop the frame, as its namesake in the first block is another result. */
static bool is_local(const cp_driver *driver, const cp_frame *frame)
{
    const cp_frame *first = driver->first ? cp_block_find(driver->first, frame->name) : NULL;
    return first && !first->user_supplied && !frame->user_supplied &&
           first->origin != frame->origin &&
           (cp_starts_with(frame->name, "obsm/") || cp_starts_with(frame->name, "varm/"));
}

/* Only a filter that reads every frame may remove cells or features, and so change a matrix. */
static bool stays_as_it_is(const cp_job *job, const cp_frame *frame)
{
    return job->driver->filter->only_adds ||
           (cp_starts_with(frame->name, "X/") && cp_words_find(&job->reads, "*") < 0);
}

/* A replaced frame is held, and so is all that follows, until its successor shows whether anything
 * has changed. A filter that gathers its input writes other blocks, so there it goes at once. */
cp_fate cp_lineage_decide(void *context, cp_block *block, cp_frame *frame, double bytes)
{
    cp_job *job = context;
    cp_driver *driver = job->driver;
    const bool replaced = is_replaced(job, frame->name);
    const bool displaced = replaced && frame->user_supplied && !driver->filter->writes_user_data;
    if (replaced && !displaced && driver->filter->all_blocks)
        return CP_DROP;
    if (!replaced && is_stale_for_certain(job, block, frame)) {
        cp_index_add(driver->stale, frame->name);
        return CP_DROP;
    }
    if (displaced)
        cp_words_add(job->arena, &driver->displaced, frame->name);

    const bool read = cp_name_matches_any(&job->reads, frame->name) &&
                      !cp_name_matches_any(&job->passes, frame->name) && !is_local(driver, frame);
    const bool history = driver->writer && !strcmp(frame->name, CP_UNS_HISTORY);
    const bool wanted = replaced || read || history;
    if (!wanted && (!driver->writer || driver->filter->all_blocks))
        return CP_SKIP;
    const bool may_go = driver->writer && !driver->filter->all_blocks && !driver->holding &&
                        !cp_block_pool_would_queue(job, block);
    if (may_go && !wanted)
        return CP_PASS;
    /* One too large for memory waits, or every stage would have it under TMPDIR at once. */
    if (may_go && !replaced && !history && stays_as_it_is(job, frame) && bytes <= CP_MEMORY_BUDGET)
        return CP_SHARE;
    driver->holding = true;
    frame->unread = !wanted;
    return CP_KEEP;
}

void cp_lineage_received(cp_job *job, cp_block *block)
{
    cp_driver *driver = job->driver;
    for (int64_t i = 0; i < driver->displaced.count; i++)
        cp_block_make_way(block, driver->displaced.item[i]);
    for (int64_t i = 0; i < block->dropped.count; i++)
        cp_index_add(driver->dropped, block->dropped.item[i]);
    driver->displaced.count = 0;
    driver->holding = false;
    if (driver->filter->merges && !driver->first)
        driver->first = block;

    block->received = CP_COPY(block->arena, cp_frame *, block->frame, block->frames);
    block->received_frames = block->frames;
    block->received_cells = block->cells;
    for (int64_t f = 0; f < block->received_frames; f++)
        if (is_replaced(job, block->received[f]->name))
            cp_block_drop_named(block, block->received[f]->name);
}

/* A new frame without a role, as annotate writes it, says no less than the old one did. */
static bool says_the_same(const cp_frame *remade, const cp_frame *old)
{
    return remade->kind == old->kind && remade->type == old->type && remade->cols == old->cols &&
           cp_frame_digest(remade) == cp_frame_digest(old) &&
           (!*remade->role || cp_frame_has_role(remade, old->role));
}

/* Later stages take the newest of these, so one that is made again must move to the end. */
static bool is_chosen_by_age(const cp_frame *frame)
{
    return cp_frame_has_role(frame, CP_ROLE_EMBEDDING) ||
           cp_frame_has_role(frame, CP_ROLE_CLUSTERS);
}

void cp_lineage_settle(cp_job *job, cp_block *block)
{
    const bool same_cells = block->cells == block->received_cells;
    const cp_words removed = block->dropped;
    cp_words changed = {0};
    bool as_received = true;
    for (int64_t f = 0; f < block->received_frames; f++) {
        cp_frame *old = block->received[f], *remade = cp_block_find(block, old->name);
        if (remade == old || cp_words_find(&removed, old->name) < 0) {
            as_received &= remade == old; /* else it is the same thing in another shape */
            continue;
        }
        const bool replaced = is_replaced(job, old->name);
        const bool stale = !replaced && cp_words_find(&block->stale, old->name) >= 0;
        if (remade && same_cells && says_the_same(remade, old)) {
            as_received &= !is_chosen_by_age(remade);
            /* Clusters made anew in each batch are no longer parts of one joint result. */
            if (!is_chosen_by_age(remade))
                remade->origin = old->origin;
            remade->role = old->role;
        } else if (!remade && stale && same_cells && !cp_made_from_any(old, &changed)) {
            cp_block_add(block, old);
        } else {
            cp_words_add(block->arena, &changed, old->name);
            cp_index_add(job->driver->dropped, old->name);
            if (!remade && (stale || replaced || (!same_cells && cp_summarises_cells(old))))
                cp_index_add(job->driver->stale, old->name);
        }
    }
    /* Where nothing has changed, the order stays too. */
    for (int64_t f = 0; f < block->frames; f++)
        as_received &= block->frame[f]->by || cp_words_find(&removed, block->frame[f]->name) >= 0;
    if (as_received && removed.count && !changed.count && block->frames == block->received_frames)
        memcpy(block->frame, block->received, (size_t)block->frames * sizeof *block->frame);
}

static void sign(const cp_filter *filter, cp_block *block, const cp_words *sources)
{
    for (int64_t f = 0; f < block->frames; f++) {
        cp_frame *frame = block->frame[f];
        if (!frame->origin) {
            const char *name = block->name ? block->name : "";
            frame->origin = cp_crc(cp_frame_digest(frame), name, (int64_t)strlen(name)) | 1;
        }
        if (frame->by)
            continue;
        frame->by = filter->name;
        frame->user_supplied |= filter->writes_user_data;
        if (!frame->user_supplied && !frame->from.count)
            frame->from = *sources;
    }
}

static cp_status extend_history(const cp_driver *driver, cp_block *block)
{
    const cp_frame *old = cp_block_find(block, CP_UNS_HISTORY);
    const int64_t count = old ? old->rows : 0;
    const char **lines = NULL;
    if (old)
        CP_TRY(cp_get_text(block, CP_UNS_HISTORY, &lines));
    lines = cp_resize(block->scratch, lines, count + 1, sizeof *lines);
    lines[count] = driver->history;
    cp_put_text(block, CP_UNS_HISTORY, lines, count + 1)->by = driver->filter->name;
    return CP_OK;
}

cp_status cp_lineage_sign(cp_job *job, cp_block *block)
{
    cp_words sources = {0};
    for (int64_t f = 0; f < block->frames; f++) {
        const cp_frame *frame = block->frame[f];
        if (frame->used && frame->by && strcmp(frame->name, CP_UNS_HISTORY) != 0) {
            cp_words_add(block->arena, &sources, frame->name);
            cp_index_add(job->driver->used, frame->name);
        }
    }
    CP_TRY(extend_history(job->driver, block));
    sign(job->driver->filter, block, &sources);
    return CP_OK;
}

void cp_lineage_prune_common(cp_job *job)
{
    const cp_driver *driver = job->driver;
    for (int64_t f = job->common->frames - 1; f >= 0; f--) {
        const cp_frame *frame = job->common->frame[f];
        const bool stale =
            driver->cells_changed || cp_made_from_any(frame, cp_index_names(driver->dropped));
        /* A filter that gathers its input may read the old frames that it replaces. */
        const bool replaced = !driver->filter->all_blocks && is_replaced(job, frame->name);
        if (!frame->by || !(stale || replaced))
            continue;
        if (!replaced)
            cp_index_add(driver->stale, frame->name);
        cp_block_remove(job->common, frame);
    }
}

static void report_stale(const cp_job *job)
{
    const cp_words *stale = cp_index_names(job->driver->stale);
    cp_words names = {0};
    for (int64_t i = 0; i < stale->count; i++)
        cp_add_short_name(job->arena, &names, stale->item[i]);
    if (stale->count && job->driver->writer)
        cp_note("dropped what is now out of date: %s",
                cp_words_summary(job->arena, &names, CP_MAX_FRAMES));
}

void cp_lineage_finish(cp_job *job)
{
    /* What spoke of several batches does not outlive their merge or split. */
    for (int64_t f = job->common->frames - 1; job->driver->filter->all_blocks && f >= 0; f--) {
        const cp_frame *frame = job->common->frame[f];
        if (!frame->by)
            continue;
        if (!is_replaced(job, frame->name))
            cp_index_add(job->driver->stale, frame->name);
        cp_block_remove(job->common, frame);
    }
    sign(job->driver->filter, job->common, cp_index_names(job->driver->used));
    report_stale(job);
}
