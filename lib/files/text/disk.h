/* Writing a large file without filling the page cache. Fresh pages can cost more than all the
 * other work of saving, and they crowd out the input. */
#ifndef CP_TEXT_DISK_H
#define CP_TEXT_DISK_H

#include "base/arena.h"

#include <stdbool.h>

enum { CP_DISK_BLOCK = 4096 };

/* A file that grows by ordinary writes. Start from {.descriptor = ...}. */
typedef struct {
    int descriptor;
    int64_t reserved; /* bytes of disk, which may reach past the end of the file */
} cp_growing_file;

/* Call as the file grows. Reserves disk ahead of `end`, and frees the pages well behind it. */
void cp_file_grew(cp_growing_file *file, int64_t end);
/* Gives back the disk that was not used. False, with errno, if that fails. */
bool cp_file_stopped_growing(const cp_growing_file *file);

/* Writes straight to the disk, for as long as that is allowed and the disk keeps up. After that it
 * writes through the cache. */
typedef struct cp_direct_file cp_direct_file;

/* `descriptor` is open on `path`, a regular file, which is first extended to `size` bytes. */
cp_direct_file *cp_direct_open(cp_arena *arena, const char *path, int descriptor, int64_t size);
/* From any thread. `bytes`, `size` and `offset` should be multiples of CP_DISK_BLOCK. False, with
 * errno, if it fails. */
bool cp_direct_write(cp_direct_file *file, const char *bytes, int64_t size, int64_t offset);

#endif
