/* The libraries that `cellranger aggr` joined. A barcode ends in its library's number. */
#ifndef CP_LOAD_LIBRARIES_H
#define CP_LOAD_LIBRARIES_H

#include "formats/dataset.h"
#include "formats/listing.h"

#define CP_LIBRARY_COLUMN "library"

/* The aggregation.csv that goes with a matrix, or NULL. It is sought in `archive`, or with NULL on
 * the disk. */
const cp_file *cp_find_aggregation(cp_arena *arena, const char *matrix, const cp_listing *archive);

/* If the barcodes are of several libraries, adds the cell column CP_LIBRARY_COLUMN and the other
 * columns of `aggregation`, which may be NULL. Afterwards data->libraries is empty unless that
 * column holds their names. */
cp_status cp_add_libraries(cp_arena *arena, const cp_file *aggregation, cp_dataset *data);

#endif
