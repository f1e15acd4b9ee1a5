#include "base/names.h"

#include "base/order.h"

#include <stdlib.h>
#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

void cp_words_add(cp_arena *arena, cp_words *words, const char *word)
{
    words->item = cp_reserve(arena, words->item, &words->capacity, words->count + 1, sizeof word);
    words->item[words->count++] = word;
}

int64_t cp_words_find(const cp_words *words, const char *word)
{
    for (int64_t i = 0; i < words->count; i++)
        if (!strcmp(words->item[i], word))
            return i;
    return -1;
}

const char *cp_words_summary(cp_arena *arena, const cp_words *words, int most)
{
    const char *text = "";
    for (int64_t i = 0; i < CP_MIN(words->count, most); i++)
        text = cp_format(arena, "%s%s%s", text, i ? ", " : "", words->item[i]);
    if (words->count > most)
        text = cp_format(arena, "%s and %lld more", text, (long long)(words->count - most));
    return text;
}

/* Open addressing. A slot holds a name's number plus one, or 0. */
struct cp_index {
    cp_arena *arena;
    cp_words names;
    int32_t *slot;
    int64_t slots;
    char *room; /* the copies are packed into larger allocations */
    size_t room_left;
};

cp_index *cp_index_new(cp_arena *arena)
{
    cp_index *index = CP_NEW(arena, cp_index, 1);
    index->arena = arena;
    index->slots = 16;
    index->slot = CP_NEW(arena, int32_t, index->slots);
    return index;
}

static int32_t *slot_for(const cp_index *index, const char *name)
{
    for (uint64_t at = XXH3_64bits(name, strlen(name));; at++) {
        int32_t *slot = &index->slot[at & (uint64_t)(index->slots - 1)];
        if (!*slot || !strcmp(index->names.item[*slot - 1], name))
            return slot;
    }
}

static const char *keep_copy(cp_index *index, const char *name)
{
    const size_t size = strlen(name) + 1;
    if (size > index->room_left) {
        index->room_left = size + 8 * (size_t)index->names.count;
        index->room = CP_RAW(index->arena, char, (int64_t)index->room_left);
    }
    const char *copy = memcpy(index->room, name, size);
    index->room += size;
    index->room_left -= size;
    return copy;
}

int32_t cp_index_add(cp_index *index, const char *name)
{
    if (2 * index->names.count >= index->slots) {
        cp_release(index->slot);
        index->slots *= 4;
        index->slot = CP_NEW(index->arena, int32_t, index->slots);
        for (int32_t i = 0; i < index->names.count; i++)
            *slot_for(index, index->names.item[i]) = i + 1;
    }
    int32_t *slot = slot_for(index, name);
    if (!*slot) {
        cp_words_add(index->arena, &index->names, keep_copy(index, name));
        *slot = (int32_t)index->names.count;
    }
    return *slot - 1;
}

int32_t cp_index_find(const cp_index *index, const char *name)
{
    return *slot_for(index, name) - 1;
}

const cp_words *cp_index_names(const cp_index *index)
{
    return &index->names;
}

const char *cp_first_repeat(const char *const *names, int64_t count)
{
    cp_arena *scratch = cp_arena_new(NULL);
    cp_index *seen = cp_index_new(scratch);
    int64_t i = 0;
    while (i < count && cp_index_add(seen, names[i]) == i)
        i++;
    cp_arena_free(scratch);
    return i < count ? names[i] : NULL;
}

int64_t cp_make_distinct(cp_arena *arena, const char **name, int64_t count)
{
    cp_arena *scratch = cp_arena_new(arena);
    cp_index *taken = cp_index_new(scratch);
    int32_t *code = CP_RAW(scratch, int32_t, count), *uses = CP_NEW(scratch, int32_t, count);
    for (int64_t i = 0; i < count; i++)
        code[i] = cp_index_add(taken, name[i]);
    const int64_t repeats = count - cp_index_names(taken)->count;
    for (int64_t i = 0; i < count; i++) {
        if (uses[code[i]]++ == 0)
            continue;
        const char *fresh = cp_format(arena, "%s-%d", name[i], uses[code[i]] - 1);
        while (cp_index_find(taken, fresh) >= 0)
            fresh = cp_format(arena, "%s-%d", name[i], uses[code[i]]++);
        cp_index_add(taken, name[i] = fresh);
    }
    cp_arena_free(scratch);
    return repeats;
}

static int compare_naturally(const void *a, const void *b)
{
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

/* Replaces each code c with level[c], and counts the groups. */
static void renumber(cp_arena *arena, cp_labels *labels, const int32_t *level)
{
    labels->size = CP_NEW(arena, int64_t, labels->levels);
    for (int64_t i = 0; i < labels->count; i++) {
        labels->code[i] = labels->code[i] < 0 ? -1 : level[labels->code[i]];
        if (labels->code[i] >= 0)
            labels->size[labels->code[i]]++;
    }
}

cp_labels cp_labels_from_text(cp_arena *arena, const char *const *text, int64_t count,
                              cp_level_order order)
{
    cp_index *index = cp_index_new(arena);
    cp_labels labels = {.count = count, .code = CP_RAW(arena, int32_t, count)};
    for (int64_t i = 0; i < count; i++)
        labels.code[i] = *text[i] ? cp_index_add(index, text[i]) : -1;
    labels.levels = (int32_t)index->names.count;
    labels.name = CP_COPY(arena, const char *, index->names.item, labels.levels);
    if (order == CP_NATURAL_ORDER)
        qsort(labels.name, (size_t)labels.levels, sizeof *labels.name, compare_naturally);

    int32_t *level = CP_RAW(arena, int32_t, labels.levels);
    for (int32_t l = 0; l < labels.levels; l++)
        level[cp_index_find(index, labels.name[l])] = l;
    renumber(arena, &labels, level);
    cp_release(level);
    return labels;
}

cp_labels cp_labels_by_size(cp_arena *arena, const int32_t *code, int64_t count)
{
    cp_arena *scratch = cp_arena_new(arena);
    int32_t groups = 0;
    for (int64_t i = 0; i < count; i++)
        groups = CP_MAX(groups, code[i] + 1);
    /* Minus the size, plus a fraction that grows with the first item's position. */
    double *key = CP_NEW(scratch, double, groups);
    for (int64_t i = 0; i < count; i++)
        if (code[i] >= 0)
            key[code[i]] += key[code[i]] == 0 ? (double)i / (double)(2 * count) - 1 : -1;

    const int32_t *order = cp_order(scratch, key, groups);
    int32_t *level = CP_NEW(scratch, int32_t, groups);
    cp_labels labels = {.count = count, .code = CP_COPY(arena, int32_t, code, count)};
    labels.name = CP_NEW(arena, const char *, groups);
    for (; labels.levels < groups && key[order[labels.levels]] < 0; labels.levels++) {
        level[order[labels.levels]] = labels.levels;
        labels.name[labels.levels] = cp_format(arena, "%d", labels.levels);
    }
    renumber(arena, &labels, level);
    cp_arena_free(scratch);
    return labels;
}

cp_members cp_group_members(cp_arena *arena, const int32_t *code, int64_t count, int32_t groups)
{
    /* start[g + 1] is group g's cursor while filling, which leaves it at the group's end. */
    cp_members members = {CP_NEW(arena, int64_t, groups + 2), CP_RAW(arena, int32_t, count)};
    for (int64_t i = 0; i < count; i++)
        if (code[i] >= 0)
            members.start[code[i] + 2]++;
    for (int32_t g = 0; g < groups; g++)
        members.start[g + 2] += members.start[g + 1];
    for (int64_t i = 0; i < count; i++)
        if (code[i] >= 0)
            members.item[members.start[code[i] + 1]++] = (int32_t)i;
    return members;
}

cp_words cp_split_text(cp_arena *arena, cp_words words, const char *text, const char *separator)
{
    for (char *rest = cp_format(arena, "%s", text); rest;) {
        const char *word = strsep(&rest, separator);
        if (*word)
            cp_words_add(arena, &words, word);
    }
    return words;
}

cp_words cp_split_commas(cp_arena *arena, const cp_words *words)
{
    cp_words parts = {0};
    for (int64_t i = 0; i < words->count; i++)
        parts = cp_split_text(arena, parts, words->item[i], ",");
    return parts;
}

bool cp_starts_with(const char *text, const char *prefix)
{
    return !strncmp(text, prefix, strlen(prefix));
}

bool cp_is_sorted(const cp_words *words, int (*compare)(const char *, const char *))
{
    for (int64_t i = 1; i < words->count; i++)
        if (compare(words->item[i - 1], words->item[i]) > 0)
            return false;
    return true;
}
