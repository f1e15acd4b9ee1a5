/* Writing a gzipped Matrix Market file, features by cells, on all threads. */
#ifndef CP_EXPORT_MARKET_H
#define CP_EXPORT_MARKET_H

#include "export/matrix.h"

#include <stdio.h>

/* `path` names `out` in messages. */
cp_status cp_write_market(cp_arena *arena, const cp_export_matrix *matrix, const char *path,
                          FILE *out);
/* Appends `text` as one gzip member. */
cp_status cp_write_gzip(cp_arena *arena, const char *text, size_t size, const char *path,
                        FILE *out);

#endif
