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

/* Judged by the name, without its folder. */
bool cp_may_hold_counts(const char *name);
void cp_listing_add(cp_arena *arena, cp_listing *listing, cp_file file);
void cp_listing_sort(cp_listing *listing);

/* Looks up to `depth` folders down, but no further than a Matrix Market file, and in a Cell Ranger
 * run only under "outs". `folder` is "" or ends in a slash. */
cp_status cp_list_folder(cp_arena *arena, const char *folder, int depth, cp_listing *out);

#endif
