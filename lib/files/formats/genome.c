#include "formats/genome.h"

#include "base/log.h"
#include "text/bytes.h"

#include <htslib/kseq.h>

/* kseq cannot pass on a failed read, so that ends the data and is kept here. */
typedef struct {
    cp_bytes *bytes;
    cp_status status;
} input;

static int read_bytes(input *from, void *to, int room)
{
    int64_t got = 0;
    if (from->status == CP_OK)
        from->status = cp_bytes_read(from->bytes, to, room, &got);
    return from->status == CP_OK ? (int)got : 0;
}

/* cppcheck-suppress unknownMacro */
KSEQ_INIT(input *, read_bytes)

static void close_parser(void *parser)
{
    kseq_destroy(parser);
}

static cp_status visit_track(const char *path, const kseq_t *record, const cp_track *track,
                             const cp_regions *regions, cp_sequence_visitor visit, void *context)
{
    const int64_t length = (int64_t)record->seq.l;
    const double farthest = track->position[track->count - 1];
    if (farthest > (double)length)
        return cp_fail(
            "%s: %s has %lld bases, but a peak lies at %.0f: is this the right assembly?", path,
            record->name.s, (long long)length, farthest);
#pragma omp parallel for schedule(dynamic, 64)
    for (int64_t i = 0; i < track->count; i++) {
        const cp_region *region = &regions->item[track->region[i]];
        const int64_t start = CP_MAX(region->first, 1) - 1, end = CP_MIN(region->last, length);
        visit(track->region[i], record->seq.s + start, end - start, context);
    }
    return CP_OK;
}

cp_status cp_scan_genome(cp_arena *arena, const char *path, const cp_regions *regions,
                         cp_sequence_visitor visit, void *context)
{
    cp_arena *scratch = cp_arena_new(arena);
    input from = {0};
    CP_TRY(cp_bytes_open(scratch, &(cp_file){.path = path}, &from.bytes));
    kseq_t *record = kseq_init(&from);
    cp_arena_defer(scratch, close_parser, record);
    const cp_region_map map = cp_map_regions(scratch, regions, CP_BY_CENTRE);
    bool *seen = CP_NEW(scratch, bool, regions->count);

    const char *first_name = NULL;
    int64_t done = 0;
    int outcome;
    while ((outcome = kseq_read(record)) >= 0 && from.status == CP_OK) {
        if (!first_name)
            first_name = cp_format(scratch, "%s", record->name.s);
        const cp_track track = cp_find_track(&map, record->name.s);
        if (track.count == 0)
            continue;
        if (seen[*track.region])
            return cp_fail("%s: has the chromosome %s twice", path, record->name.s);
        seen[*track.region] = true;
        CP_TRY(visit_track(path, record, &track, regions, visit, context));
        cp_progress("reading the genome", done += track.count, regions->count);
    }
    CP_TRY(from.status);
    if (outcome != -1 || !first_name)
        return cp_fail("%s: is not a FASTA file, or has a sequence of over 2 billion bases", path);
    if (done == 0)
        return cp_no_common_chromosome(path, first_name, regions->item->chromosome);
    cp_arena_free(scratch);
    return CP_OK;
}
