/* A comparison of a block's conditions, as tables of clusters, genes and samples. */
#ifndef CP_COMPARE_FRAMES_H
#define CP_COMPARE_FRAMES_H

#include "compare/plan_frames.h"

cp_status cp_put_comparison(cp_block *block, const cp_compare_request *request);

#endif
