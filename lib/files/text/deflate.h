/* Compressing a buffer, on any thread. */
#ifndef CP_TEXT_DEFLATE_H
#define CP_TEXT_DEFLATE_H

#include "base/arena.h"

typedef enum {
    CP_ZLIB,
    CP_GZIP,
    CP_GZIP_LINES, /* for short lines that each resemble the last */
} cp_deflate_form;

/* Enough for any `size` bytes. */
size_t cp_deflate_room(size_t size);
/* Returns the compressed size, or 0 if that would pass `room`. At most 4 GB at a time. */
size_t cp_deflate(cp_deflate_form form, const void *bytes, size_t size, void *out, size_t room);

#endif
