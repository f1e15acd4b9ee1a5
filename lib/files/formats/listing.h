/* The files in a folder or a tar archive that could be part of a count matrix. Hidden ones, such
 * as the "._" files of macOS, are left out. */
#ifndef CP_FORMATS_LISTING_H
#define CP_FORMATS_LISTING_H

#include "text/bytes.h"

/* Start from {0}. */
typedef struct {
    cp_file *file; /* in natural order of path */
    int64_t count, capacity;
} cp_listing;

/* Looks up to `depth` folders down, but no further than a Matrix Market file, and in a Cell Ranger
 * run only under "outs". `folder` is "" or ends in a slash. */
cp_status cp_list_folder(cp_arena *arena, const char *folder, int depth, cp_listing *out);

/* True for a tar archive, and for anything under xz, bzip2 or zstd, which only one may be. */
bool cp_is_archive(const cp_bytes *bytes);
/* The members wait in a temporary file. Their paths continue that of the archive. A link stands
 * for the member that it leads to. */
cp_status cp_list_archive(cp_arena *arena, cp_bytes *bytes, cp_listing *out);

#endif
