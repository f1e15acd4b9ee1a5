/* What the fuzz targets share. A target defines fuzz_one. */
#ifndef CP_TESTS_FUZZ_HARNESS_H
#define CP_TESTS_FUZZ_HARNESS_H

#include "stream/block.h"
#include "support/files.h"

/* `data` may be changed, and a NUL follows it. */
void fuzz_one(cp_arena *arena, char *data, size_t size);

/* Cuts the data at its first form feed. Returns a file of what came before, and leaves what
 * follows. */
const char *fuzz_next_file(cp_arena *arena, char **data, size_t *size);
/* Reads each frame in every way that it allows. Returns false if one could not be read at all. */
bool fuzz_decode(cp_block *block);
/* Aborts unless every frame can be read, as it must be in whatever cellpipe accepts. */
cp_status fuzz_require_sound(cp_block *block, void *context);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
