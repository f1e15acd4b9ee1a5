#include "formats/fragments.h"

#include "base/log.h"
#include "base/order.h"
#include "formats/regions.h"
#include "text/decimal.h"
#include "text/lines.h"

#include <string.h>

enum { ENTRIES_AT_ONCE = 1 << 20 };

/* The peaks that one barcode's fragments overlap, with repeats. */
typedef struct {
    int32_t *peak;
    int64_t count, capacity;
    int64_t fragments, in_peaks;
} tally;

typedef struct {
    cp_arena *arena;
    cp_lines *lines;
    cp_regions peaks;
    cp_region_map map;
    /* For each peak, the place in its track of the nearest that starts before it and ends after
     * it, or -1. When a peak ends too early for a fragment, so do all back to that one. */
    int32_t *outer;
    cp_index *barcodes;
    tally *cell;
    int64_t cells, cell_capacity;
    const char *some_chromosome;
    bool chromosome_shared;
} counter;

typedef struct {
    const char *barcode;
    int64_t hits;
} fragment;

/* What one run of lines holds. */
typedef struct {
    fragment *fragment;
    int32_t *hit; /* the peaks of each fragment in turn */
    int64_t fragments, fragment_capacity, hits, hit_capacity;
    const char *chromosome; /* of the last fragment */
    cp_track track;
    bool chromosome_shared;
    int64_t bad_line; /* 0 if there is none */
} findings;

/* -1 unless `text` is a position. */
static int64_t position_of(const char *text)
{
    uint64_t digits;
    int64_t position;
    const char *end = cp_scan_whole(text, &digits);
    if (end && !*end && digits <= (uint64_t)CP_MAX_POSITION)
        return (int64_t)digits;
    return cp_parse_position(text, &position) ? position : -1;
}

static bool add_fragment(cp_arena *arena, const counter *self, char *line, findings *found)
{
    char *field[4];
    if (cp_split_line(line, strchr(line, '\t') ? '\t' : ' ', field, 4) < 4)
        return false;
    for (int f = 0; f < 4; f++)
        field[f] = cp_unwrap_field(field[f]);
    const int64_t start = position_of(field[1]), end = position_of(field[2]);
    if (start < 0 || end <= start || !*field[0] || !*field[3])
        return false;
    if (!found->chromosome || strcmp(found->chromosome, field[0]) != 0) {
        found->chromosome = field[0];
        found->track = cp_find_track(&self->map, field[0]);
        found->chromosome_shared |= found->track.count > 0;
    }
    const cp_track *track = &found->track;
    const int64_t before = found->hits;
    for (int64_t i = cp_count_up_to(track->position, track->count, (double)end) - 1; i >= 0;) {
        const int32_t peak = track->region[i];
        if (self->peaks.item[peak].last <= start) {
            i = self->outer[peak];
            continue;
        }
        found->hit =
            cp_reserve(arena, found->hit, &found->hit_capacity, found->hits + 1, sizeof(int32_t));
        found->hit[found->hits++] = peak;
        i--;
    }
    found->fragment[found->fragments++] = (fragment){field[3], found->hits - before};
    return true;
}

static void parse_run(cp_line_run *run, const void *context)
{
    if (!run->result)
        run->result = CP_NEW(run->arena, findings, 1);
    findings *found = run->result;
    found->fragments = found->hits = found->bad_line = 0;
    found->chromosome = NULL;
    found->fragment = cp_reserve(run->arena, found->fragment, &found->fragment_capacity, run->count,
                                 sizeof(fragment));
    char *line = run->text;
    for (int64_t i = 0; i < run->count && !found->bad_line; i++) {
        char *end = memchr(line, '\n', run->text + run->size - line);
        *end = 0;
        const bool blank = !line[strspn(line, " \t")];
        if (!blank && *line != '#' && !add_fragment(run->arena, context, line, found))
            found->bad_line = run->first + i;
        line = end + 1;
    }
}

static cp_status keep_run(cp_line_run *run, void *context)
{
    counter *self = context;
    const findings *found = run->result;
    if (found->bad_line)
        return cp_fail_at(
            self->lines, found->bad_line,
            "a fragment needs a chromosome, a start, a later end and a barcode, parted by tabs");
    if (!self->some_chromosome && found->chromosome)
        self->some_chromosome = cp_format(self->arena, "%s", found->chromosome);
    self->chromosome_shared |= found->chromosome_shared;

    for (int64_t f = 0, next = 0; f < found->fragments; f++) {
        const fragment *one = &found->fragment[f];
        const int32_t number = cp_index_add(self->barcodes, one->barcode);
        if (number == self->cells) {
            self->cell = cp_reserve(self->arena, self->cell, &self->cell_capacity, number + 1,
                                    sizeof(tally));
            self->cell[self->cells++] = (tally){0};
        }
        tally *cell = &self->cell[number];
        cell->fragments++;
        cell->in_peaks += one->hits > 0;
        for (int64_t h = 0; h < one->hits; h++) {
            cell->peak = cp_reserve(self->arena, cell->peak, &cell->capacity, cell->count + 1,
                                    sizeof(int32_t));
            cell->peak[cell->count++] = found->hit[next++];
        }
    }
    return cp_check_shape(cp_lines_name(self->lines), self->cells, self->peaks.count);
}

static cp_status hand_over(const cp_dataset *dataset, cp_row_sink sink, void *context)
{
    const counter *self = dataset->state;
    for (int64_t first = 0, end = 0; first < dataset->cells; first = end) {
        int64_t entries = 0;
        while (end < dataset->cells && entries < ENTRIES_AT_ONCE)
            entries += self->cell[end++].count;
        cp_arena *scratch = cp_arena_new(self->arena);
        cp_sparse rows = cp_sparse_new(scratch, end - first, dataset->features, entries);
        for (int64_t r = 0, at = 0; r < rows.rows; r++) {
            const tally *cell = &self->cell[first + r];
            for (int64_t h = 0; h < cell->count; h++, at++) {
                rows.index[at] = cell->peak[h];
                rows.value[at] = 1;
            }
            rows.start[r + 1] = at;
        }
        CP_TRY(sink(&rows, context));
        cp_arena_free(scratch);
    }
    return CP_OK;
}

static void link_outer_peaks(counter *self, const int32_t *in_order, int64_t count)
{
    const cp_region *peak = self->peaks.item;
    for (int32_t i = 0; i < count; i++) {
        int32_t outer = i - 1;
        while (outer >= 0 && peak[in_order[outer]].last <= peak[in_order[i]].last)
            outer = self->outer[in_order[outer]];
        self->outer[in_order[i]] = outer;
    }
}

static cp_status read_peaks(counter *self, const char *path, cp_dataset *out)
{
    CP_TRY(cp_read_bed(self->arena, path, CP_BED_PEAKS, &self->peaks));
    const int64_t count = out->features = self->peaks.count;
    out->id = CP_NEW(self->arena, const char *, count);
    out->type = CP_NEW(self->arena, const char *, count);
    for (int64_t p = 0; p < count; p++) {
        const cp_region *peak = &self->peaks.item[p];
        out->id[p] = cp_format(self->arena, "%s:%lld-%lld", peak->chromosome,
                               (long long)peak->first - 1, (long long)peak->last);
        out->type[p] = CP_PEAKS;
    }
    const char *repeat = cp_first_repeat(out->id, count);
    if (repeat)
        return cp_fail("%s: lists the peak %s twice", path, repeat);

    self->map = cp_map_regions(self->arena, &self->peaks, CP_BY_FIRST);
    self->outer = CP_NEW(self->arena, int32_t, count);
    const cp_members *members = &self->map.members;
    for (int64_t c = 0; c < cp_index_names(self->map.chromosomes)->count; c++)
        link_outer_peaks(self, members->item + members->start[c],
                         members->start[c + 1] - members->start[c]);
    return CP_OK;
}

/* Moves the cells that have enough fragments to the front. */
static void choose_cells(counter *self, int least, cp_dataset *out)
{
    double *fragments = CP_NEW(self->arena, double, self->cells);
    double *in_peaks = CP_NEW(self->arena, double, self->cells);
    out->barcode = CP_NEW(self->arena, const char *, self->cells);
    for (int64_t c = 0; c < self->cells; c++) {
        if (self->cell[c].fragments < least)
            continue;
        fragments[out->cells] = (double)self->cell[c].fragments;
        in_peaks[out->cells] = (double)self->cell[c].in_peaks;
        out->barcode[out->cells] = cp_index_names(self->barcodes)->item[c];
        self->cell[out->cells++] = self->cell[c];
    }
    cp_columns_add(self->arena, &out->cell_columns, (cp_column){"fragments", .number = fragments});
    cp_columns_add(self->arena, &out->cell_columns,
                   (cp_column){"fragments_in_peaks", .number = in_peaks});
}

cp_status cp_read_fragments(cp_arena *arena, const char *path, const cp_read_options *options,
                            cp_dataset *out)
{
    counter *self = CP_NEW(arena, counter, 1);
    *self = (counter){.arena = arena, .barcodes = cp_index_new(arena)};
    *out = (cp_dataset){.path = path, .source = "fragments", .scan = hand_over, .state = self};
    CP_TRY(read_peaks(self, options->peaks, out));
    CP_TRY(cp_lines_open(arena, path, &self->lines));
    CP_TRY(cp_lines_each(self->lines, parse_run, keep_run, self));
    if (self->cells == 0)
        return cp_fail("%s: has no fragments", path);
    if (!self->chromosome_shared)
        return cp_no_common_chromosome(path, self->some_chromosome, self->peaks.item->chromosome);

    choose_cells(self, options->min_fragments, out);
    if (out->cells == 0)
        return cp_fail("%s: no barcode has %d fragments; lower --min-fragments", path,
                       options->min_fragments);
    if (out->cells < self->cells)
        cp_note("%s: left out %lld of %lld barcodes, with fewer than %d fragments", path,
                (long long)(self->cells - out->cells), (long long)self->cells,
                options->min_fragments);
    return CP_OK;
}
