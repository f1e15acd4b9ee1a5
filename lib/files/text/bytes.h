/* The bytes of a file, a pipe or a member of an archive, inflated if they are gzipped. */
#ifndef CP_TEXT_BYTES_H
#define CP_TEXT_BYTES_H

#include "base/arena.h"
#include "base/status.h"

#include <stdbool.h>

/* A file to open by its path ("-" is standard input), or one that waits in a spool file. */
typedef struct {
    const char *path;
    bool spooled;
    int spool;
    int64_t offset, size;
} cp_file;

typedef struct cp_bytes cp_bytes;

/* The file is closed with `arena`. */
cp_status cp_bytes_open(cp_arena *arena, const cp_file *file, cp_bytes **out);
/* The path, for messages. */
const char *cp_bytes_name(const cp_bytes *bytes);
/* True if `magic` stands at `offset`, within the first kilobyte. Nothing is consumed. */
bool cp_bytes_match(const cp_bytes *bytes, int offset, const char *magic);
/* True unless the first kilobyte holds a NUL. */
bool cp_bytes_is_text(const cp_bytes *bytes);
/* Fills `to` unless the data ends first. Cut or damaged gzip data is an error. */
cp_status cp_bytes_read(cp_bytes *bytes, void *to, int64_t room, int64_t *got);

/* The next part of the data, for one of several threads. Start from {.arena = ...}. */
typedef struct {
    cp_arena *arena;
    unsigned char *data;
    int64_t size, capacity; /* the size is 0 at the end of the data */
    unsigned char *members; /* of bgzip, which state their sizes and are not yet inflated */
    int64_t member_bytes, member_capacity;
    struct inflate_state *gzip;
} cp_parcel;

/* Takes about `wanted` bytes, on one thread at a time. */
cp_status cp_bytes_take(cp_bytes *bytes, int64_t wanted, cp_parcel *parcel);
/* Then does what is left to fill in parcel->data, on any number. */
cp_status cp_parcel_inflate(const cp_bytes *bytes, cp_parcel *parcel);

/* Waits for a pipe's first byte or its end. False for a terminal. Nothing is consumed. */
bool cp_stdin_has_data(void);

#endif
