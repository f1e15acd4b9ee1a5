/* Columns and tables as the elements of an h5ad file. */
#ifndef CP_EXPORT_DATAFRAME_H
#define CP_EXPORT_DATAFRAME_H

#include "export/tables.h"
#include "hdf5/write.h"

/* The key under which a group takes `name`: legal, and distinct from those `taken` so far. */
const char *cp_claim_key(cp_arena *arena, cp_words *taken, const char *name);

void cp_h5_put_series(cp_h5_writer *writer, hid_t parent, const char *key, const cp_series *column,
                      int64_t rows);
/* With no index, the rows are numbered. */
void cp_h5_put_sheet(cp_h5_writer *writer, hid_t parent, const char *name,
                     const cp_export_sheet *sheet, const char **index);

#endif
