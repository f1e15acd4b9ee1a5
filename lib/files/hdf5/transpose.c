#include "hdf5/transpose.h"

#include "stream/store.h"

#include <inttypes.h>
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

typedef struct {
    cp_arena *arena;
    cp_h5 node;
    int shift; /* a band has 2^shift cells */
    band *band;
} batch_splitter;

static cp_status store_page(cp_arena *arena, band *to)
{
    const int64_t bytes = PAGE_ENTRIES * sizeof(entry);
    to->page = cp_reserve(arena, to->page, &to->page_capacity, to->pages + 1, sizeof(cp_payload));
    CP_TRY(cp_store_reserve(arena, bytes, &to->page[to->pages]));
    to->count = 0;
    return cp_store_write(&to->page[to->pages++], 0, to->rest, bytes);
}

static cp_status deal(const cp_chunk *chunk, void *context)
{
    const batch_splitter *d = context;
    const cp_sparse *x = &chunk->x;
    for (int64_t row = 0; row < x->rows; row++) {
        for (int64_t i = x->start[row]; i < x->start[row + 1]; i++) {
            const int32_t cell = x->index[i];
            if (cell < 0 || cell >= x->cols)
                return cp_h5_fail(d->node,
                                  "feature %" PRId64 " has an index outside the %" PRId64 " cells",
                                  chunk->first + row + 1, x->cols);
            band *to = &d->band[cell >> d->shift];
            to->rest[to->count++] = (entry){cell, (int32_t)(chunk->first + row), x->value[i]};
            if (to->count == PAGE_ENTRIES)
                CP_TRY(store_page(d->arena, to));
        }
    }
    return CP_OK;
}

static cp_status read_band(const cp_rows *self, int64_t number, cp_chunk *chunk)
{
    const batch_splitter *d = self->state;
    const band *from = &d->band[number];
    const int64_t count = from->pages * PAGE_ENTRIES + from->count, first = number << d->shift;
    chunk->bytes = cp_reserve(chunk->arena, chunk->bytes, &chunk->byte_capacity,
                              (count + 1) * (int64_t)sizeof(entry), 1);
    entry *all = (void *)chunk->bytes;
    for (int64_t page = 0; page < from->pages; page++)
        CP_TRY(cp_store_read(&from->page[page], all + page * PAGE_ENTRIES));
    memcpy(all + from->pages * PAGE_ENTRIES, from->rest, from->count * sizeof(entry));

    const int64_t rows = CP_MIN((int64_t)1 << d->shift, self->rows - first);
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

cp_status cp_h5_transpose(cp_arena *arena, cp_h5 node, const cp_rows *source, const cp_rows **out)
{
    batch_splitter *d = CP_NEW(arena, batch_splitter, 1);
    *d = (batch_splitter){.arena = arena, .node = node, .shift = LEAST_SHIFT};
    while (source->cols >> d->shift >= MOST_BANDS)
        d->shift++;
    const int64_t bands = (source->cols + ((int64_t)1 << d->shift) - 1) >> d->shift;
    d->band = CP_NEW(arena, band, bands);
    for (int64_t b = 0; b < bands; b++)
        d->band[b].rest = CP_RAW(arena, entry, PAGE_ENTRIES);
    CP_TRY(cp_rows_scan(source, deal, d));
    const cp_rows turned = {source->cols, source->rows, bands, read_band, d};
    *out = CP_COPY(arena, cp_rows, &turned, 1);
    return CP_OK;
}
