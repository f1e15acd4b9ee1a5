/* Input files for tests. */
#ifndef CP_TESTS_FILES_H
#define CP_TESTS_FILES_H

#include "stream/store.h"

#include <stdlib.h>
#include <unistd.h>

/* A path that holds these bytes until `arena` is freed. */
static inline const char *test_file(cp_arena *arena, const void *bytes, size_t size)
{
    int file;
    if (cp_temporary_file(arena, &file) != CP_OK || write(file, bytes, size) != (ssize_t)size)
        abort();
    return cp_format(arena, "/proc/self/fd/%d", file);
}

#endif
