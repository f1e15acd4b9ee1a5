#include "stream/block.h"

#include "base/limits.h"
#include "base/log.h"

#include <fnmatch.h>
#include <string.h>

cp_block *cp_block_new(cp_arena *parent, const char *name, int64_t cells)
{
    cp_arena *arena = cp_arena_new(parent);
    cp_block *block = CP_NEW(arena, cp_block, 1);
    *block = (cp_block){.name = name ? cp_format(arena, "%s", name) : NULL,
                        .cells = cells,
                        .arena = arena,
                        .scratch = cp_arena_new(arena)};
    return block;
}

void cp_block_free(cp_block *block)
{
    cp_arena_free(block->arena);
}

void cp_block_forget(cp_block *block)
{
    cp_arena_free(block->scratch);
    block->scratch = cp_arena_new(block->arena);
}

bool cp_name_matches(const char *pattern, const char *name)
{
    return !strcmp(pattern, name) || (strchr(pattern, '*') && !fnmatch(pattern, name, 0));
}

bool cp_name_matches_any(const cp_words *patterns, const char *name)
{
    for (int64_t i = 0; i < patterns->count; i++)
        if (cp_name_matches(patterns->item[i], name))
            return true;
    return false;
}

static int64_t position_of(const cp_block *block, const char *name)
{
    int64_t f = block->frames - 1;
    while (f >= 0 && strcmp(block->frame[f]->name, name) != 0)
        f--;
    return f;
}

cp_frame *cp_block_find(const cp_block *block, const char *name)
{
    const int64_t f = position_of(block, name);
    return f < 0 ? NULL : block->frame[f];
}

const char *cp_block_title(const cp_block *block)
{
    if (!block->name)
        return "the stream";
    return block->pooled ? "the merged batches" : CP_NAME(block, "batch \"%s\"", block->name);
}

cp_status cp_block_need(const cp_block *block, const char *name, cp_frame **out)
{
    *out = cp_block_find(block, name);
    if (*out)
        return CP_OK;
    const char *title = cp_block_title(block);
    const cp_frame_maker *maker = cp_find_maker(name);
    if (maker)
        return cp_fail("no %s in %s: run %s first", maker->what, title, maker->stage);
    if (!cp_starts_with(name, "obs/"))
        return cp_fail("no frame %s in %s", name, title);
    const cp_words columns = cp_block_list(block, "obs/");
    return cp_fail("no cell column \"%s\" in %s; there are: %s", name + strlen("obs/"), title,
                   cp_words_summary(block->scratch, &columns, 20));
}

cp_frame *cp_block_newest(const cp_block *block, const char *pattern, const char *role)
{
    for (int64_t f = block->frames - 1; f >= 0; f--)
        if (cp_name_matches(pattern, block->frame[f]->name) &&
            (!role || cp_frame_has_role(block->frame[f], role)))
            return block->frame[f];
    return NULL;
}

cp_words cp_block_list(const cp_block *block, const char *prefix)
{
    cp_words names = {0};
    for (int64_t f = 0; f < block->frames; f++)
        if (cp_starts_with(block->frame[f]->name, prefix))
            cp_words_add(block->arena, &names, block->frame[f]->name + strlen(prefix));
    return names;
}

/* A source of the parent's own kind is left out, since it would pass for the parent. Frames may
 * share a list of sources, so the longer one is made anew. */
static void pass_on_sources(cp_arena *arena, const cp_frame *parent, cp_frame *child)
{
    cp_words *from = &child->from;
    if (cp_words_find(from, parent->name) < 0)
        return;
    *from =
        (cp_words){CP_COPY(arena, const char *, from->item, from->count), from->count, from->count};
    const size_t kind = strcspn(parent->name, "/") + 1;
    for (int64_t i = 0; i < parent->from.count; i++) {
        const char *source = parent->from.item[i];
        if (strncmp(source, parent->name, kind) != 0 && cp_words_find(from, source) < 0)
            cp_words_add(arena, from, source);
    }
}

static void take_out(cp_block *block, int64_t f)
{
    cp_words_add(block->arena, &block->dropped, block->frame[f]->name);
    block->frames--;
    memmove(block->frame + f, block->frame + f + 1,
            (size_t)(block->frames - f) * sizeof *block->frame);
}

void cp_block_remove(cp_block *block, const cp_frame *frame)
{
    const int64_t f = position_of(block, frame->name);
    for (int64_t later = f + 1; frame->from.count && later < block->frames; later++)
        pass_on_sources(block->arena, frame, block->frame[later]);
    take_out(block, f);
}

bool cp_made_from_any(const cp_frame *frame, const cp_words *names)
{
    for (int64_t i = 0; i < frame->from.count; i++)
        if (cp_words_find(names, frame->from.item[i]) >= 0)
            return true;
    return false;
}

/* Frames follow their sources, so one pass finds every descendant. */
static void drop(cp_block *block, const char *pattern, bool literal)
{
    cp_words gone = {0};
    for (int64_t f = 0; f < block->frames;) {
        const cp_frame *frame = block->frame[f];
        const bool named =
            literal ? !strcmp(pattern, frame->name) : cp_name_matches(pattern, frame->name);
        if (named || cp_made_from_any(frame, &gone)) {
            cp_words_add(block->arena, &gone, frame->name);
            if (!named)
                cp_words_add(block->arena, &block->stale, frame->name);
            take_out(block, f);
        } else {
            f++;
        }
    }
}

void cp_block_drop(cp_block *block, const char *pattern)
{
    drop(block, pattern, false);
}

void cp_block_drop_named(cp_block *block, const char *name)
{
    drop(block, name, true);
}

void cp_block_make_way(cp_block *block, const char *name)
{
    cp_frame *own = cp_block_find(block, name);
    if (!own || !own->user_supplied)
        return;
    const char *unused = cp_format(block->arena, "%s_input", name);
    for (int n = 2; cp_block_find(block, unused); n++)
        unused = cp_format(block->arena, "%s_input%d", name, n);
    cp_note("%s: your own %s is kept as %s", block->name, strchr(name, '/') + 1,
            strchr(unused, '/') + 1);
    own->name = unused;
}

void cp_block_add(cp_block *block, cp_frame *frame)
{
    if (cp_block_find(block, frame->name))
        drop(block, frame->name, true);
    block->frame = cp_reserve(block->arena, block->frame, &block->frame_capacity, block->frames + 1,
                              sizeof frame);
    block->frame[block->frames++] = frame;
}

void cp_block_replace(cp_block *block, cp_frame *frame)
{
    cp_frame **place = &block->frame[position_of(block, frame->name)];
    cp_frame_inherit(block->arena, frame, *place);
    *place = frame;
}

static bool has_names(const cp_block *block, const char *name, int64_t rows)
{
    const cp_frame *names = cp_block_find(block, name);
    return names && names->kind == CP_STRINGS && names->rows == rows;
}

static bool fits_cells(const cp_block *block, const cp_frame *frame)
{
    const char *name = frame->name;
    if (frame->rows != block->cells)
        return false;
    if (cp_starts_with(name, "X/"))
        return frame->kind == CP_SPARSE && !strchr(name + 2, '/') &&
               has_names(block, CP_NAME(block, CP_VAR_ID("%s"), name + 2), frame->cols) &&
               has_names(block, CP_NAME(block, CP_VAR_NAME("%s"), name + 2), frame->cols);
    if (cp_starts_with(name, "layers/")) {
        const char *modality = cp_frame_modality(block->scratch, frame);
        return frame->kind == CP_SPARSE && strchr(name + strlen("layers/"), '/') &&
               has_names(block, CP_NAME(block, CP_VAR_ID("%s"), modality), frame->cols);
    }
    if (cp_starts_with(name, "obsp/"))
        return frame->kind == CP_SPARSE && frame->cols == block->cells;
    if (cp_starts_with(name, "obsm/"))
        return frame->kind == CP_DENSE;
    return frame->kind != CP_SPARSE && frame->cols == 1;
}

static bool fits_features(const cp_block *block, const cp_frame *frame)
{
    const char *modality = cp_frame_modality(block->scratch, frame);
    const cp_frame *ids = cp_block_find(block, CP_NAME(block, CP_VAR_ID("%s"), modality));
    if (!ids || frame->rows != ids->rows || frame->kind == CP_SPARSE ||
        !has_names(block, CP_NAME(block, CP_VAR_NAME("%s"), modality), ids->rows) ||
        !has_names(block, ids->name, ids->rows))
        return false;
    return cp_starts_with(frame->name, "varm/") ? frame->kind == CP_DENSE : frame->cols == 1;
}

/* The columns of a table are equally long. */
static bool fits_table(const cp_block *block, const cp_frame *frame)
{
    const char *slash = strchr(frame->name + strcspn(frame->name, "/") + 1, '/');
    for (int64_t f = 0; slash && f < block->frames; f++)
        if (!strncmp(block->frame[f]->name, frame->name, (size_t)(slash + 1 - frame->name)))
            return block->frame[f]->rows == frame->rows;
    return true;
}

bool cp_is_valid_name(const char *name)
{
    for (const char *c = name; *c; c++)
        if ((unsigned char)*c < ' ' || c - name >= CP_MAX_NAME)
            return false;
    return *name;
}

static bool fits(const cp_block *block, const cp_frame *frame)
{
    if (!strchr(frame->name, '/') || cp_frame_filled(frame) != frame->rows)
        return false;
    const cp_axis axis = cp_frame_axis(frame);
    if (axis == CP_NO_AXIS)
        return fits_table(block, frame);
    return block->name && (axis == CP_CELL_AXIS ? fits_cells : fits_features)(block, frame);
}

cp_status cp_block_check(const cp_block *block)
{
    const char *title = cp_block_title(block);
    if (block->name && !cp_is_valid_name(block->name))
        return cp_fail("\"%.80s\" cannot name a batch: it is empty, too long or holds a control "
                       "character",
                       block->name);
    if (block->name && (!has_names(block, CP_OBS_BARCODE, block->cells) ||
                        block->pooled != has_names(block, CP_OBS_BATCH, block->cells)))
        return cp_fail("the barcodes or batch names of %s are missing or misplaced", title);
    if (block->frames > CP_MAX_FRAMES)
        return cp_fail("%s has more than %d columns and other frames", title, CP_MAX_FRAMES);
    for (int64_t f = 0; f < block->frames; f++) {
        const cp_frame *frame = block->frame[f];
        if (!cp_is_valid_name(frame->name))
            return cp_fail("the name \"%.80s\" is too long or holds a control character",
                           frame->name);
        if (!fits(block, frame))
            return cp_fail("frame %s (%s, %lld by %lld) does not fit %s", frame->name,
                           cp_kind_name(frame->kind), (long long)frame->rows,
                           (long long)frame->cols, title);
    }
    return CP_OK;
}

cp_words cp_block_sources(const cp_block *block, const char *name, const char *prefix)
{
    const cp_frame *frame = cp_block_find(block, name);
    cp_words found = {0};
    for (int64_t i = 0; frame && i < frame->from.count; i++) {
        const char *source = frame->from.item[i];
        if (cp_starts_with(source, prefix) && !cp_starts_with(source, CP_OBS_SIZE("")) &&
            cp_block_find(block, source))
            cp_words_add(block->scratch, &found, source + strlen(prefix));
    }
    return found;
}
