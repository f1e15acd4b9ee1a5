#include "formats/market_rows.h"

#include "formats/bands.h"

#include <string.h>
#include <sys/stat.h>

typedef struct {
    const cp_market_file *market;
    cp_row_sink sink;
    void *context;
    cp_chunk open; /* from cell `first` on; its last row may still grow */
    bool disordered;
    cp_bands *bands;
} reading;

static cp_triples by_cell(const reading *self, const cp_triples *entries)
{
    cp_triples turned = *entries;
    if (!self->market->cells_in_rows) {
        turned.cell = entries->feature;
        turned.feature = entries->cell;
    }
    return turned;
}

CP_VECTORISED static bool never_fall(const int32_t *cell, int64_t count)
{
    int32_t falls = 0;
    for (int64_t i = 1; i < count; i++)
        falls |= cell[i] < cell[i - 1];
    return !falls;
}

/* The first of the rising `cell` that is at least `wanted`, or `count`. */
static int64_t find_cell(const int32_t *cell, int64_t from, int64_t count, int64_t wanted)
{
    while (from < count) {
        const int64_t middle = (from + count) / 2;
        if (cell[middle] < wanted)
            from = middle + 1;
        else
            count = middle;
    }
    return from;
}

/* Adds entries to the open row and those after it, and hands over all before cell `last`. */
static cp_status advance(reading *self, const cp_triples *entries, int64_t last)
{
    cp_sparse *x = &self->open.x;
    const int64_t held = x->start[1], done = last - self->open.first;
    cp_chunk_reserve(&self->open, done + 1, held + entries->count + 1);
    for (int64_t r = 1, at = 0; r <= done; r++) {
        if (at < entries->count && entries->cell[at] < self->open.first + r)
            at = find_cell(entries->cell, at, entries->count, self->open.first + r);
        x->start[r] = held + at;
    }
    if (entries->count > 0) {
        memcpy(x->index + held, entries->feature, entries->count * sizeof *x->index);
        memcpy(x->value + held, entries->value, entries->count * sizeof *x->value);
    }
    const int64_t end = x->start[done], rest = held + entries->count - end;
    if (done > 0) {
        CP_TRY(
            self->sink(&(cp_sparse){done, x->cols, x->start, x->index, x->value}, self->context));
        memmove(x->index, x->index + end, rest * sizeof *x->index);
        memmove(x->value, x->value + end, rest * sizeof *x->value);
    }
    x->start[0] = 0;
    x->start[1] = rest;
    self->open.first = last;
    return CP_OK;
}

static cp_status take_in_order(const cp_triples *given, void *context)
{
    reading *self = context;
    const cp_triples entries = by_cell(self, given);
    if (entries.count == 0)
        return CP_OK;
    self->disordered =
        entries.cell[0] < self->open.first || !never_fall(entries.cell, entries.count);
    return self->disordered ? cp_fail("the entries are out of order")
                            : advance(self, &entries, entries.cell[entries.count - 1]);
}

static cp_status take_in_any_order(const cp_triples *given, void *context)
{
    const reading *self = context;
    const cp_triples entries = by_cell(self, given);
    return cp_bands_add(self->bands, &entries);
}

static cp_status open_again(cp_arena *arena, const cp_market_file *market, cp_lines **out)
{
    cp_bytes *bytes;
    cp_market unused;
    CP_TRY(cp_bytes_open(arena, market->file, &bytes));
    *out = cp_lines_of(arena, bytes);
    return cp_market_header(*out, &unused);
}

cp_status cp_market_rows(const cp_market_file *market, cp_row_sink sink, void *context)
{
    const cp_market *header = &market->header;
    const int64_t cells = market->cells_in_rows ? header->rows : header->cols;
    cp_arena *scratch = cp_arena_new(market->arena);
    reading self = {market, sink, context, .open = {.arena = scratch}};
    self.open.x.cols = market->cells_in_rows ? header->cols : header->rows;
    cp_lines *lines = market->lines;
    struct stat about;
    /* A pipe cannot be read again, so it is sorted in any case. */
    if (market->file->spooled ||
        (stat(market->file->path, &about) == 0 && S_ISREG(about.st_mode))) {
        cp_chunk_reserve(&self.open, 1, 1);
        self.open.x.start[0] = self.open.x.start[1] = 0;
        const cp_status status = cp_market_entries(lines, header, take_in_order, &self);
        if (!self.disordered)
            return status != CP_OK ? status : advance(&self, &(cp_triples){0}, cells);
        CP_TRY(sink(NULL, context));
        CP_TRY(open_again(scratch, market, &lines));
    }
    self.bands = cp_bands_new(scratch, cells, self.open.x.cols);
    CP_TRY(cp_market_entries(lines, header, take_in_any_order, &self));
    CP_TRY(cp_hand_over_rows(cp_bands_rows(self.bands), sink, context));
    cp_arena_free(scratch);
    return CP_OK;
}
