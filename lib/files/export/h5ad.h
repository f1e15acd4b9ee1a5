/* A view as an h5ad file, under the names that scanpy expects. man/saving.md lists them. */
#ifndef CP_EXPORT_H5AD_H
#define CP_EXPORT_H5AD_H

#include "export/view.h"

/* Writes `actual`. Messages call it `path`. */
cp_status cp_write_h5ad(const cp_export_view *view, const char *path, const char *actual,
                        bool gzip);
/* True if `save` was the last to write the file. */
bool cp_is_own_h5ad(cp_arena *arena, const char *path);

#endif
