/* Where payloads wait: in the file that they came in, or else in memory up to a budget, and past
 * it in an unlinked file under TMPDIR. */
#ifndef CP_STREAM_STORE_H
#define CP_STREAM_STORE_H

#include "base/arena.h"
#include "base/status.h"

#include <stdbool.h>

enum { CP_MEMORY_BUDGET = 64 << 20 };

typedef struct {
    int64_t bytes;
    unsigned char *memory; /* NULL if in the file */
    int file;              /* negative if it could not be stored */
    int64_t offset;
    bool in_input; /* the file is the one that it came in */
    bool shared;   /* the file is that of stream/shared_file.h */
} cp_payload;

/* Changes the budget, which starts as CP_MEMORY_BUDGET. */
void cp_store_set_budget(int64_t bytes);
/* Sets aside room, in memory or in the file, until `arena` is freed. Any thread may call it. */
cp_status cp_store_reserve(cp_arena *arena, int64_t bytes, cp_payload *out);
/* Copies `bytes` into the payload, from position `at`. */
cp_status cp_store_write(const cp_payload *payload, int64_t at, const void *bytes, int64_t size);
cp_status cp_store_read(const cp_payload *payload, void *bytes);

/* True if `second` directly follows `first` in the file under TMPDIR. */
bool cp_store_adjoins(const cp_payload *first, const cp_payload *second);
/* Frees the disk under adjoining payloads, if they are under TMPDIR. They then read as zeros, even
 * from a pipe that they have been sent to. */
void cp_store_discard(const cp_payload *first, const cp_payload *last);

/* Opens a new unlinked file under TMPDIR, which is closed with `arena`. */
cp_status cp_temporary_file(cp_arena *arena, int *file);
/* The error for a failed write to such a file, from errno. */
cp_status cp_temporary_file_failed(void);

#endif
