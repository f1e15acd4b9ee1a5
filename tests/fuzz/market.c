/* Matrix Market files and their lists of names, from their bytes to finished blocks. The first byte
 * chooses the layout and the options, and form feeds part the files. */
#include "fuzz/harness.h"
#include "load/blocks.h"
#include "load/input.h"

void fuzz_one(cp_arena *arena, char *data, size_t size)
{
    enum { KINDS = CP_PARSE + 1 };
    if (size-- == 0)
        return;
    const int choice = (unsigned char)*data++;
    const cp_read_options options = {.rows = choice / KINDS % 3, .splicing = choice > 127};
    const cp_file matrix = {.path = fuzz_next_file(arena, &data, &size)};
    const cp_file barcodes = {.path = fuzz_next_file(arena, &data, &size)};
    const cp_file features = {.path = fuzz_next_file(arena, &data, &size)};
    const cp_bundle bundle = {choice % KINDS, &matrix, &barcodes, &features, NULL};
    cp_loader loader = {.arena = arena, .emit = fuzz_require_sound, .sheet = &(cp_columns){0}};
    cp_dataset counts;
    cp_plan plan;
    if (cp_read_bundle(arena, &bundle, &options, &counts) == CP_OK &&
        cp_plan_cells(arena, &counts, "batch", NULL, NULL, &plan) == CP_OK)
        cp_load_blocks(arena, &loader, &plan, 0, (cp_load_gate){0});
}
