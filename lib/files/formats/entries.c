#include "formats/entries.h"

#include <string.h>

static void grow(cp_arena *arena, cp_triples *triples, int64_t count, bool with_cells)
{
    triples->feature =
        cp_reserve(arena, triples->feature, &triples->capacity, count, sizeof(int32_t));
    triples->value = cp_resize(arena, triples->value, triples->capacity, sizeof(float));
    if (with_cells)
        triples->cell = cp_resize(arena, triples->cell, triples->capacity, sizeof(int32_t));
}

void cp_triples_reserve(cp_arena *arena, cp_triples *triples, int64_t count)
{
    if (count > triples->capacity)
        grow(arena, triples, count, true);
}

static void cover(cp_entries *entries, int64_t cells)
{
    if (cells <= entries->cells)
        return;
    entries->size =
        cp_reserve(entries->arena, entries->size, &entries->cell_capacity, cells, sizeof(int64_t));
    memset(entries->size + entries->cells, 0, (cells - entries->cells) * sizeof(int64_t));
    entries->cells = cells;
}

/* Writes out the cell of each entry so far, which their order has implied. */
static void spell_out_cells(cp_entries *entries)
{
    int32_t *at = entries->all.cell = CP_RAW(entries->arena, int32_t, entries->all.capacity);
    for (int32_t cell = 0; cell < entries->cells; cell++)
        for (int64_t i = 0; i < entries->size[cell]; i++)
            *at++ = cell;
}

void cp_entries_add(cp_entries *entries, const cp_triples *more)
{
    cp_triples *all = &entries->all;
    if (more->count == 0)
        return;
    if (all->count + more->count > all->capacity)
        grow(entries->arena, all, all->count + more->count, all->cell != NULL);
    for (int64_t first = 0, end = 0; first < more->count; first = end) {
        const int32_t cell = more->cell[first];
        while (end < more->count && more->cell[end] == cell)
            end++;
        if (!all->cell && cell < entries->cells - 1)
            spell_out_cells(entries);
        cover(entries, cell + 1);
        entries->size[cell] += end - first;
    }
    if (all->cell)
        memcpy(all->cell + all->count, more->cell, more->count * sizeof(int32_t));
    memcpy(all->feature + all->count, more->feature, more->count * sizeof(int32_t));
    memcpy(all->value + all->count, more->value, more->count * sizeof(float));
    all->count += more->count;
}

cp_sparse cp_entries_finish(cp_entries *entries, int64_t cells, int64_t features)
{
    const cp_triples *all = &entries->all;
    const bool in_place = !all->cell && all->count > 0;
    cp_sparse x = cp_sparse_new(entries->arena, cells, features, in_place ? 0 : all->count);
    int64_t *next = entries->size;
    for (int64_t cell = 0; cell < cells; cell++)
        x.start[cell + 1] = x.start[cell] + (cell < entries->cells ? entries->size[cell] : 0);
    if (in_place) {
        x.index = all->feature;
        x.value = all->value;
    } else if (all->cell) {
        memcpy(next, x.start, entries->cells * sizeof *next);
        for (int64_t i = 0; i < all->count; i++) {
            const int64_t at = next[all->cell[i]]++;
            x.index[at] = all->feature[i];
            x.value[at] = all->value[i];
        }
        cp_release(all->cell);
        cp_release(all->feature);
        cp_release(all->value);
    }
    cp_release(next);
    return x;
}
