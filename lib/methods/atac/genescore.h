/* Gene scores: how open the chromatin is around each gene's transcription start site.
 *
 *     score(gene, cell) = sum over peaks of exp(-D / decay) count(peak, cell),
 *
 * where D, the distance from the peak's centre to the start site, is at most `window`. */
#ifndef CP_ATAC_GENESCORE_H
#define CP_ATAC_GENESCORE_H

#include "formats/regions.h"
#include "linalg/rows.h"

typedef struct {
    int window;
    double decay;
} cp_genescore_options;

#define CP_GENESCORE_DEFAULTS ((cp_genescore_options){.window = 50000, .decay = 5000})

typedef struct {
    const cp_words *genes; /* those with a peak in range; lines of one name are added up */
    cp_sparse weights;     /* peaks by genes */
    int64_t peaks_used;
    bool chromosome_shared;
} cp_gene_weights;

cp_gene_weights cp_weigh_peaks(cp_arena *arena, const cp_regions *peaks, const cp_regions *genes,
                               const cp_genescore_options *options);

/* The product of the two matrices, computed as it is read. `weights` is not copied. */
const cp_rows *cp_gene_scores(cp_arena *arena, const cp_rows *counts, const cp_sparse *weights);

#endif
