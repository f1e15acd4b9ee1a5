/* What `save` may replace in a folder that exists. */
#ifndef CP_EXPORT_FOLDER_CHECK_H
#define CP_EXPORT_FOLDER_CHECK_H

#include "base/arena.h"
#include "base/status.h"

#include <stdbool.h>

/* Refuses a folder in which another matrix would hide ours and, unless forced, one whose counts
 * `save` did not write. */
cp_status cp_check_folder(cp_arena *arena, const char *folder, bool force);
/* Unless forced, refuses a file that is there already, in a folder that `save` did not write. */
cp_status cp_check_folder_file(cp_arena *arena, const char *folder, const char *file, bool force);

#endif
