/* Unpacking the count files of a tar archive. */
#ifndef CP_FORMATS_ARCHIVE_H
#define CP_FORMATS_ARCHIVE_H

#include "formats/listing.h"

/* True for a tar archive, and for anything under xz, bzip2 or zstd, which only one may be. */
bool cp_is_archive(const cp_bytes *bytes);
/* The members wait in a temporary file. Their paths continue that of the archive. A link stands
 * for the member that it leads to. */
cp_status cp_list_archive(cp_arena *arena, cp_bytes *bytes, cp_listing *out);

#endif
