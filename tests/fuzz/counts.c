/* Counts in a single file, from its bytes to finished blocks: dense and long tables, gzip and tar.
 * The first byte chooses the options. If it is odd, a file of proteins and a form feed follow. */
#include "fuzz/harness.h"
#include "load/load.h"

void fuzz_one(cp_arena *arena, char *data, size_t size)
{
    if (size-- == 0)
        return;
    const int choice = (unsigned char)*data++;
    const cp_load_options options = {.read = {.rows = choice / 2 % 3}};
    cp_sample sample = {0};
    if (choice % 2)
        sample.paired[CP_PROTEIN_FILE] = fuzz_next_file(arena, &data, &size);
    sample.path = test_file(arena, data, size);
    cp_load(arena, &(cp_samples){.item = &sample, .count = 1}, &options, fuzz_require_sound, NULL);
}
