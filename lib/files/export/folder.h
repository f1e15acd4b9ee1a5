/* A view as a Cell Ranger folder, with TSV tables beside the matrix. man/saving.md lists them. */
#ifndef CP_EXPORT_FOLDER_H
#define CP_EXPORT_FOLDER_H

#include "export/view.h"

/* Refuses a folder in which another matrix would hide ours and, unless forced, one whose counts
 * `save` did not write. */
cp_status cp_check_folder(cp_arena *arena, const char *folder, bool force);
/* The files appear when the program succeeds (base/output.h). */
cp_status cp_write_folder(const cp_export_view *view, const char *folder, bool force);

#endif
