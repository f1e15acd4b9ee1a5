/* A Matrix Market file with its lists of barcodes and features, as Cell Ranger, STARsolo,
 * CITE-seq-Count, kallisto-bustools, alevin-fry and Parse Biosciences write them. */
#ifndef CP_FORMATS_BUNDLE_H
#define CP_FORMATS_BUNDLE_H

#include "formats/dataset.h"
#include "text/bytes.h"

typedef enum {
    CP_CELL_RANGER, /* features in rows */
    CP_RENAMED,     /* the same under other file names, as on GEO, and maybe transposed */
    CP_KALLISTO,    /* cells in rows */
    CP_ALEVIN,      /* cells in rows, and maybe three columns for each gene */
    CP_PARSE,       /* cells in rows, and tables for lists */
} cp_bundle_kind;

typedef struct {
    cp_bundle_kind kind;
    const cp_file *matrix, *barcodes, *features;
    const cp_file *symbols; /* a separate list of gene names, or NULL */
} cp_bundle;

cp_status cp_read_bundle(cp_arena *arena, const cp_bundle *bundle, const cp_read_options *options,
                         cp_dataset *out);

#endif
