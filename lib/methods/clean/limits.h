/* Quality limits from a batch's own cells. */
#ifndef CP_CLEAN_LIMITS_H
#define CP_CLEAN_LIMITS_H

#include "clean/quality.h"

typedef struct {
    double min_genes,
        max_mito;    /* max_mito is negative for log values, or if no gene is mitochondrial */
    bool unfiltered; /* most barcodes are empty droplets; the limits then come from the others */
} cp_automatic_limits;

/* Three median absolute deviations below the median log number of genes, as in the OSCA book, and
 * four above the median mitochondrial share, which has a long tail in sound cells too. Bounds keep
 * a very even batch from losing sound cells and a very poor one from keeping its debris. */
cp_automatic_limits cp_find_limits(cp_arena *arena, const cp_quality *quality, int64_t features,
                                   bool logs);

/* Flags the cells under `min_genes` that are of a small-celled type, such as platelets or
 * neutrophils. Debris and empty droplets are thin samples of the other cells, whereas such a type
 * puts much of its RNA into genes of its own. */
cp_status cp_find_small_cells(cp_arena *arena, const cp_rows *counts, const char *const *names,
                              const cp_quality *quality, double min_genes, bool **small);

/* Flags the cells over `max_mito` that are of a type rich in mitochondria, such as enterocytes or
 * heart muscle, and within that type's own limit. A dying cell has lost its cytoplasm, which leaves
 * nuclear RNA to pass for genes of its own: so they must also have half the usual number of genes.
 */
cp_status cp_find_mito_rich_cells(cp_arena *arena, const cp_rows *counts, const char *const *names,
                                  const cp_quality *quality, double max_mito, bool **rich);

#endif
