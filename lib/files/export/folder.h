/* A view as a Cell Ranger folder, with TSV tables beside the matrix. man/saving.md lists them. */
#ifndef CP_EXPORT_FOLDER_H
#define CP_EXPORT_FOLDER_H

#include "export/view.h"

/* The files appear when the program succeeds (base/output.h). */
cp_status cp_write_folder(const cp_export_view *view, const char *folder, bool force);

#endif
