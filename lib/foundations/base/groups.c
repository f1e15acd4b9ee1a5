#include "base/groups.h"

#include "base/order.h"

cp_labels cp_labels_take(cp_arena *arena, const cp_labels *labels, const int32_t *items,
                         int64_t count)
{
    cp_labels out = {.count = count, .code = CP_RAW(arena, int32_t, count)};
    for (int64_t i = 0; i < count; i++)
        out.code[i] = labels->code[items[i]];
    const cp_crossing present = cp_cross(arena, &out, 1);
    out.name = CP_NEW(arena, const char *, present.groups);
    for (int32_t g = 0; g < present.groups; g++)
        out.name[g] = labels->name[out.code[present.first[g]]];
    cp_release(out.code);
    return (cp_labels){count, present.groups, present.code, out.name, present.size};
}

cp_status cp_find_level(const cp_labels *labels, const char *column, const char *name,
                        int32_t *level)
{
    const cp_words names = {.item = labels->name, .count = labels->levels};
    *level = (int32_t)cp_words_find(&names, name);
    if (*level >= 0)
        return CP_OK;
    cp_arena *arena = cp_arena_new(NULL);
    cp_set_error("no \"%s\" in column \"%s\", which holds %s", name, column,
                 cp_words_summary(arena, &names, 8));
    cp_arena_free(arena);
    return CP_FAILED;
}

cp_status cp_flag_levels(cp_arena *arena, const cp_labels *labels, const char *column,
                         const cp_words *names, bool **flagged)
{
    *flagged = CP_NEW(arena, bool, labels->levels);
    for (int64_t i = 0; i < names->count; i++) {
        int32_t level;
        CP_TRY(cp_find_level(labels, column, names->item[i], &level));
        (*flagged)[level] = true;
    }
    return CP_OK;
}

/* Splits the groups in `code` by a factor, and returns their new number. */
static int32_t refine(cp_arena *arena, int32_t *code, const cp_labels *factor)
{
    cp_arena *scratch = cp_arena_new(arena);
    double *key = CP_RAW(scratch, double, factor->count), last = -1;
    for (int64_t i = 0; i < factor->count; i++) {
        const bool missing = code[i] < 0 || factor->code[i] < 0;
        key[i] = missing ? -1 : (double)code[i] * CP_MAX(factor->levels, 1) + factor->code[i];
    }
    const int32_t *order = cp_order(scratch, key, factor->count);
    int32_t groups = 0;
    for (int64_t i = 0; i < factor->count; i++) {
        groups += key[order[i]] != last;
        last = key[order[i]];
        code[order[i]] = groups - 1;
    }
    cp_arena_free(scratch);
    return groups;
}

cp_crossing cp_cross(cp_arena *arena, const cp_labels *factors, int count)
{
    cp_crossing out = {.code = CP_NEW(arena, int32_t, factors->count)};
    for (int f = 0; f < count; f++)
        out.groups = refine(arena, out.code, &factors[f]);
    out.first = CP_NEW(arena, int32_t, out.groups);
    out.size = CP_NEW(arena, int64_t, out.groups);
    for (int32_t i = 0; i < factors->count; i++)
        if (out.code[i] >= 0 && out.size[out.code[i]]++ == 0)
            out.first[out.code[i]] = i;
    return out;
}
