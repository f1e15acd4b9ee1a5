/* The entries of a Matrix Market file as the rows of its cells, in bounded memory.
 *
 * Most files list the entries cell by cell, and their rows are handed over as they are read. If an
 * entry proves out of order, the file is read again and sorted (formats/bands.h). */
#ifndef CP_FORMATS_MARKET_ROWS_H
#define CP_FORMATS_MARKET_ROWS_H

#include "formats/dataset.h"
#include "formats/market.h"

typedef struct {
    cp_arena *arena;
    const cp_file *file;
    cp_lines *lines; /* of that file, just after the header */
    cp_market header;
    bool cells_in_rows;
} cp_market_file;

/* As the scan of a dataset that may restart. */
cp_status cp_market_rows(const cp_market_file *market, cp_row_sink sink, void *context);

#endif
