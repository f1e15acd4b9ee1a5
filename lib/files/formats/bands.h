/* Sorting a matrix's entries by cell, without holding them in memory. They are dealt into bands of
 * cells, which wait in the store; a band is sorted when it is read as a chunk. */
#ifndef CP_FORMATS_BANDS_H
#define CP_FORMATS_BANDS_H

#include "formats/entries.h"
#include "linalg/rows.h"

typedef struct cp_bands cp_bands;

cp_bands *cp_bands_new(cp_arena *arena, int64_t cells, int64_t features);
/* Their cells must be in range. */
cp_status cp_bands_add(cp_bands *bands, const cp_triples *entries);
/* Within a row, the entries keep the order in which they came. */
const cp_rows *cp_bands_rows(const cp_bands *bands);

#endif
