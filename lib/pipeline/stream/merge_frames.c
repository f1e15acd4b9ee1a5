/* Joining the frames of one name. */
#include "stream/merging.h"

#include <string.h>

const cp_words *cp_merge_names(const cp_merge *merge, const char *prefix)
{
    cp_index *names = cp_index_new(merge->scratch);
    for (int64_t b = 0; b < merge->blocks; b++)
        for (int64_t f = 0; f < merge->block[b]->frames; f++) {
            const cp_frame *frame = merge->block[b]->frame[f];
            if (!frame->unread && cp_starts_with(frame->name, prefix))
                cp_index_add(names, frame->name);
        }
    return cp_index_names(names);
}

cp_namesakes cp_merge_find(const cp_merge *merge, const char *name)
{
    cp_namesakes parts = {.name = name,
                          .frame = CP_NEW(merge->scratch, cp_frame *, merge->blocks),
                          .everywhere = true,
                          .user_supplied = true,
                          .joint = true,
                          .same_shape = true};
    for (int64_t b = 0; b < merge->blocks; b++) {
        cp_frame *frame = cp_block_find(merge->block[b], name);
        if (!frame || frame->unread) {
            parts.everywhere = parts.joint = false;
            continue;
        }
        parts.frame[b] = frame;
        parts.first = parts.first ? parts.first : frame;
        parts.user_supplied &= frame->user_supplied;
        parts.same_shape &=
            frame->cols == parts.first->cols && cp_frame_has_role(frame, parts.first->role);
        parts.joint &= parts.same_shape && frame->origin == parts.first->origin &&
                       (merge->blocks > 1 ? frame->origin != 0 : !frame->from.count);
    }
    return parts;
}

cp_status cp_merge_arrays(const cp_merge *merge, const cp_namesakes *parts,
                          const int32_t *const *place, int64_t rows, cp_array *out)
{
    cp_type type = parts->first->type;
    for (int64_t b = 0; b < merge->blocks; b++)
        if (parts->frame[b])
            type = cp_common_type(type, parts->frame[b]->type);
    if (!parts->everywhere && type < CP_F32)
        type = type == CP_BOOL ? CP_UTF8 : CP_F64;
    *out = cp_array_new(merge->scratch, type, rows, parts->first->cols);

    bool *given = CP_NEW(merge->scratch, bool, rows);
    for (int64_t b = 0, first = 0, left = rows; b < merge->blocks && left > 0; b++) {
        if (parts->frame[b]) {
            /* Text stays where it was decoded. */
            cp_arena *arena = cp_arena_new(merge->scratch);
            cp_array part;
            CP_TRY(cp_array_decode(arena, parts->frame[b], &part));
            part = cp_array_convert(arena, &part, type);
            for (int64_t r = 0; r < part.rows; r++) {
                const int64_t to = place ? place[b][r] : first + r;
                if (to < 0 || given[to])
                    continue;
                cp_array_copy_row(out, to, &part, r);
                left--;
                given[to] = true;
            }
            if (type != CP_UTF8)
                cp_arena_free(arena);
        }
        first += merge->block[b]->cells;
    }
    cp_release(given);
    return CP_OK;
}

/* Puts each name that is new just before the next one that is known, or else at the end. Returns
 * false if the known ones come in another order. */
static bool weave(cp_arena *arena, cp_words *all, const cp_words *more)
{
    cp_index *known = cp_index_new(arena);
    cp_words woven = {0};
    for (int64_t i = 0; i < all->count; i++)
        cp_index_add(known, all->item[i]);
    bool agree = true;
    int64_t taken = 0;
    for (int64_t i = 0, fresh = 0; i <= more->count; i++) {
        const int64_t at = i < more->count ? cp_index_find(known, more->item[i]) : all->count;
        if (at < 0)
            continue;
        agree &= at >= taken;
        for (; taken < at && taken < all->count; taken++)
            cp_words_add(arena, &woven, all->item[taken]);
        for (; fresh < i; fresh++)
            cp_words_add(arena, &woven, more->item[fresh]);
        fresh = i + 1;
    }
    *all = woven;
    return agree;
}

/* The result is a scale only if the blocks agree on it. */
static cp_categories join_categories(const cp_merge *merge, const cp_namesakes *parts)
{
    cp_categories all = {.ordered = true};
    bool natural = true;
    for (int64_t b = 0; b < merge->blocks; b++) {
        const cp_categories *own = parts->frame[b] ? &parts->frame[b]->categories : NULL;
        if (!own || own->names.count == 0)
            continue;
        all.ordered &= weave(merge->scratch, &all.names, &own->names) && own->ordered;
        natural &= cp_is_sorted(&own->names, strverscmp);
    }
    if (natural)
        all.names.item =
            cp_labels_from_text(merge->scratch, all.names.item, all.names.count, CP_NATURAL_ORDER)
                .name;
    all.ordered &= all.names.count > 0;
    return all;
}

void cp_merge_inherit(const cp_merge *merge, const cp_namesakes *parts, cp_frame *frame)
{
    cp_frame_inherit(merge->merged->arena, frame, parts->first);
    frame->from.count = 0;
    frame->user_supplied = parts->user_supplied;
    frame->origin = parts->joint ? frame->origin : 0;
    const cp_categories categories = join_categories(merge, parts);
    cp_frame_set_categories(merge->merged->arena, frame, &categories);
}

cp_frame *cp_merge_put(const cp_merge *merge, const cp_namesakes *parts, const char *name,
                       const cp_array *array)
{
    cp_frame *frame = cp_put_array(merge->merged, name, array);
    cp_merge_inherit(merge, parts, frame);
    return frame;
}
