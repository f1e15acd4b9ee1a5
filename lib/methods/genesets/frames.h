/* Where a block has its genes. */
#ifndef CP_GENESETS_FRAMES_H
#define CP_GENESETS_FRAMES_H

#include "stream/cells.h"

/* As cp_find_modality, but rna is the default wherever there is some, since lists name genes. */
static inline cp_status cp_find_gene_modality(const cp_block *block, const char *wanted,
                                              const char **modality)
{
    return cp_find_modality(block, !wanted && cp_block_find(block, "X/rna") ? "rna" : wanted,
                            modality);
}

#endif
