#include "formats/bands.h"

#include "stream/store.h"

#include <string.h>

enum { LEAST_SHIFT = 8, MOST_BANDS = 1024, PAGE_ENTRIES = 4096 };

typedef struct {
    int32_t cell, feature;
    float value;
} entry;

/* The entries of a run of cells: full pages in the store, then the rest. */
typedef struct {
    cp_payload *page;
    int64_t pages, page_capacity;
    entry *rest;
    int64_t count;
} band;

struct cp_bands {
    cp_arena *arena;
    cp_rows rows;
    int shift; /* a band has 2^shift cells */
    band *band;
};

static cp_status store_page(cp_arena *arena, band *to)
{
    const int64_t bytes = PAGE_ENTRIES * sizeof(entry);
    to->page = cp_reserve(arena, to->page, &to->page_capacity, to->pages + 1, sizeof(cp_payload));
    CP_TRY(cp_store_reserve(arena, bytes, &to->page[to->pages]));
    to->count = 0;
    return cp_store_write(&to->page[to->pages++], 0, to->rest, bytes);
}

cp_status cp_bands_add(cp_bands *bands, const cp_triples *entries)
{
    for (int64_t i = 0; i < entries->count; i++) {
        band *to = &bands->band[entries->cell[i] >> bands->shift];
        to->rest[to->count++] = (entry){entries->cell[i], entries->feature[i], entries->value[i]};
        if (to->count == PAGE_ENTRIES)
            CP_TRY(store_page(bands->arena, to));
    }
    return CP_OK;
}

static cp_status read_band(const cp_rows *self, int64_t number, cp_chunk *chunk)
{
    const cp_bands *bands = self->state;
    const band *from = &bands->band[number];
    const int64_t count = from->pages * PAGE_ENTRIES + from->count, first = number << bands->shift;
    chunk->bytes = cp_reserve(chunk->arena, chunk->bytes, &chunk->byte_capacity,
                              (count + 1) * (int64_t)sizeof(entry), 1);
    entry *all = (void *)chunk->bytes;
    for (int64_t page = 0; page < from->pages; page++)
        CP_TRY(cp_store_read(&from->page[page], all + page * PAGE_ENTRIES));
    memcpy(all + from->pages * PAGE_ENTRIES, from->rest, from->count * sizeof(entry));

    const int64_t rows = CP_MIN((int64_t)1 << bands->shift, self->rows - first);
    cp_chunk_reserve(chunk, rows, count);
    chunk->first = first;
    cp_sparse *x = &chunk->x;
    x->rows = rows;
    x->cols = self->cols;
    /* A counting sort, filled from the back so that each row's end moves down to its start. */
    memset(x->start, 0, (rows + 1) * sizeof *x->start);
    for (int64_t i = 0; i < count; i++)
        x->start[all[i].cell - first]++;
    for (int64_t row = 1; row <= rows; row++)
        x->start[row] += x->start[row - 1];
    for (int64_t i = count - 1; i >= 0; i--) {
        const int64_t place = --x->start[all[i].cell - first];
        x->index[place] = all[i].feature;
        x->value[place] = all[i].value;
    }
    return CP_OK;
}

cp_bands *cp_bands_new(cp_arena *arena, int64_t cells, int64_t features)
{
    cp_bands *bands = CP_NEW(arena, cp_bands, 1);
    *bands = (cp_bands){.arena = arena, .shift = LEAST_SHIFT};
    while (cells >> bands->shift >= MOST_BANDS)
        bands->shift++;
    const int64_t count = (cells + ((int64_t)1 << bands->shift) - 1) >> bands->shift;
    bands->band = CP_NEW(arena, band, count);
    for (int64_t b = 0; b < count; b++)
        bands->band[b].rest = CP_RAW(arena, entry, PAGE_ENTRIES);
    bands->rows = (cp_rows){cells, features, count, read_band, bands};
    return bands;
}

const cp_rows *cp_bands_rows(const cp_bands *bands)
{
    return &bands->rows;
}
