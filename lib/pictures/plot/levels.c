#include "plot/levels.h"

#include <string.h>

static cp_status list_levels(cp_block *block, const char *column, cp_words *out)
{
    const bool batch = !strcmp(column, "batch");
    if (!batch && !cp_block_find(block, CP_NAME(block, "obs/%s", column)))
        return CP_OK;
    const cp_words stored = cp_get_categories(block, column).names;
    cp_labels groups;
    CP_TRY(cp_get_groups(block, column, &groups));
    cp_index *names = cp_index_new(block->scratch);
    for (int64_t i = 0; i < stored.count + groups.levels; i++)
        cp_index_add(names, i < stored.count ? stored.item[i] : groups.name[i - stored.count]);
    *out = *cp_index_names(names);
    return CP_OK;
}

/* In natural order if every block's list is, and otherwise as the lists have them. */
static cp_status unite_levels(const cp_level_book *book, const char *column, cp_index **out)
{
    cp_arena *arena = book->arena;
    cp_words all = {0};
    int64_t *end = CP_NEW(arena, int64_t, book->blocks);
    for (int64_t b = 0; b < book->blocks; b++) {
        cp_words own = {0};
        CP_TRY(list_levels(book->block[b], column, &own));
        for (int64_t i = 0; i < own.count; i++)
            cp_words_add(arena, &all, own.item[i]);
        end[b] = all.count;
    }
    const cp_labels sorted = cp_labels_from_text(arena, all.item, all.count, CP_NATURAL_ORDER);
    bool natural = strcmp(column, "batch") != 0;
    for (int64_t b = 0; b < book->blocks; b++)
        for (int64_t i = (b ? end[b - 1] : 0) + 1; i < end[b]; i++)
            natural &= sorted.code[i - 1] < sorted.code[i];
    const cp_words names = natural ? (cp_words){sorted.name, sorted.levels, 0} : all;
    *out = cp_index_new(arena);
    for (int64_t i = 0; i < names.count; i++)
        cp_index_add(*out, names.item[i]);
    return CP_OK;
}

cp_status cp_place_levels(cp_level_book *book, const char *column, const cp_labels *groups,
                          int32_t **place)
{
    int64_t at = column ? cp_words_find(&book->columns, column) : -1;
    if (column && at < 0) {
        at = book->columns.count;
        book->levels = cp_resize(book->arena, book->levels, at + 1, sizeof(cp_index *));
        CP_TRY(unite_levels(book, column, &book->levels[at]));
        cp_words_add(book->arena, &book->columns, cp_format(book->arena, "%s", column));
    }
    int32_t next = column ? (int32_t)cp_index_names(book->levels[at])->count : 0;
    *place = CP_NEW(book->arena, int32_t, groups->levels);
    for (int32_t g = 0; g < groups->levels; g++) {
        const int32_t known = column ? cp_index_find(book->levels[at], groups->name[g]) : -1;
        (*place)[g] = known >= 0 ? known : next++;
    }
    return CP_OK;
}
