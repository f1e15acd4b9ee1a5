/* Takes the genes that follow some cell columns out of a block's variable genes. */
#ifndef CP_GENESETS_NUISANCE_FRAMES_H
#define CP_GENESETS_NUISANCE_FRAMES_H

#include "genesets/nuisance.h"
#include "stream/block.h"

cp_status cp_ignore_columns(cp_block *block, const cp_words *columns, double most_share);

#endif
