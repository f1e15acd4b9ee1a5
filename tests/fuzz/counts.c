/* Count matrices as text, from their bytes to finished blocks: gzip, tar, Matrix Market and its
 * lists, dense and long tables. The first byte chooses the options, and form feeds part files. */
#include "formats/input.h"
#include "fuzz/harness.h"
#include "load/blocks.h"
#include "load/load.h"

#include <stdlib.h>

/* Whatever load accepts must be readable. */
static cp_status check(cp_block *block, void *context)
{
    (void)context;
    if (!fuzz_decode(block))
        abort();
    return CP_OK;
}

static void load_bundle(cp_arena *arena, cp_bundle_kind kind, const cp_read_options *options,
                        char *data, size_t size)
{
    const cp_file matrix = {.path = fuzz_next_file(arena, &data, &size)};
    const cp_file barcodes = {.path = fuzz_next_file(arena, &data, &size)};
    const cp_file features = {.path = fuzz_next_file(arena, &data, &size)};
    const cp_bundle bundle = {kind, &matrix, &barcodes, &features, NULL};
    cp_loader loader = {.arena = arena, .emit = check, .sheet = &(cp_columns){0}};
    cp_dataset counts;
    cp_plan plan;
    if (cp_read_bundle(arena, &bundle, options, &counts) == CP_OK &&
        cp_plan_cells(arena, &counts, "batch", NULL, NULL, &plan) == CP_OK)
        cp_load_blocks(arena, &loader, &plan, 0);
}

void fuzz_one(cp_arena *arena, char *data, size_t size)
{
    enum { ONE_FILE = CP_ALEVIN + 1, WITH_PROTEIN, FORMS };
    if (size-- == 0)
        return;
    const int choice = (unsigned char)*data++, form = choice % FORMS;
    const cp_load_options options = {
        .read = {.rows = choice / FORMS % 3, .splicing = choice > 127}};
    if (form < ONE_FILE) {
        load_bundle(arena, form, &options.read, data, size);
        return;
    }
    cp_sample sample = {0};
    if (form == WITH_PROTEIN)
        sample.protein = fuzz_next_file(arena, &data, &size);
    sample.path = test_file(arena, data, size);
    cp_load(arena, &(cp_samples){.item = &sample, .count = 1}, &options, check, NULL);
}
