/* The gene sets in a block's comparison or markers, as a table. */
#ifndef CP_GENESETS_ENRICH_FRAMES_H
#define CP_GENESETS_ENRICH_FRAMES_H

#include "genesets/enrich.h"
#include "stream/block.h"

enum { CP_ENRICH_EITHER, CP_ENRICH_COMPARISON, CP_ENRICH_MARKERS };

typedef struct {
    cp_gene_lists lists;
    int source;
    int least_genes; /* of a set, among those tested */
    double fdr;      /* for a marker to count, and for the stage's summary */
} cp_enrich_request;

cp_status cp_put_enrichment(cp_block *block, const cp_enrich_request *request);

#endif
