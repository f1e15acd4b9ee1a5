/* The text files of ATAC: genes, or peaks followed by a form feed and then fragments or a genome.
 * The first byte chooses among them. */
#include "formats/fragments.h"
#include "formats/genome.h"
#include "fuzz/harness.h"

#include <stdlib.h>
#include <string.h>

enum { GENES, FRAGMENTS, GENOME, KINDS };

static cp_status check_peaks(cp_sparse *rows, void *context)
{
    (void)context;
    for (int64_t i = 0; i < rows->start[rows->rows]; i++)
        if (rows->index[i] < 0 || rows->index[i] >= rows->cols)
            abort();
    return CP_OK;
}

static void count_fragments(cp_arena *arena, char *data, size_t size)
{
    const cp_read_options options = {.peaks = fuzz_next_file(arena, &data, &size)};
    cp_dataset counts;
    if (cp_read_fragments(arena, test_file(arena, data, size), &options, &counts) == CP_OK)
        counts.scan(&counts, check_peaks, NULL);
}

static void check_bases(int32_t region, const char *bases, int64_t length, void *context)
{
    const cp_regions *peaks = context;
    if (region < 0 || region >= peaks->count || length < 1 || memchr(bases, '\n', length))
        abort();
}

static void read_genome(cp_arena *arena, char *data, size_t size)
{
    cp_regions peaks;
    if (cp_read_bed(arena, fuzz_next_file(arena, &data, &size), CP_BED_PEAKS, &peaks) == CP_OK)
        cp_scan_genome(arena, test_file(arena, data, size), &peaks, check_bases, &peaks);
}

void fuzz_one(cp_arena *arena, char *data, size_t size)
{
    if (size-- == 0)
        return;
    const int kind = (unsigned char)*data++ % KINDS;
    cp_regions genes;
    if (kind == GENES)
        cp_read_bed(arena, test_file(arena, data, size), CP_BED_GENES, &genes);
    else if (kind == FRAGMENTS)
        count_fragments(arena, data, size);
    else
        read_genome(arena, data, size);
}
