/* The scores of gene sets, and the phase of the cell cycle, as cell columns. */
#ifndef CP_GENESETS_SCORE_FRAMES_H
#define CP_GENESETS_SCORE_FRAMES_H

#include "genesets/scores.h"
#include "stream/block.h"

typedef struct {
    cp_gene_lists lists;
    const char *prefix, *modality;
    int bins;
    /* Set by cp_name_scores. */
    cp_words frames; /* for each list */
    bool phased;
    int64_t cycle[2];
} cp_score_request;

/* Keeps the lists called `wanted`, or all if there are none, and names their columns. `phase` is
 * empty, or names the lists of the S and the G2/M phase. */
cp_status cp_name_scores(cp_arena *arena, const cp_words *wanted, const cp_words *phase,
                         cp_score_request *request);
cp_status cp_put_scores(cp_block *block, const cp_score_request *request);

#endif
