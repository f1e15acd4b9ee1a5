/* The factors that turn counts into log values. stream/cells.h applies them. */
#ifndef CP_EXPRESSION_NORMALIZE_H
#define CP_EXPRESSION_NORMALIZE_H

#include "linalg/rows.h"

/* One column: each cell's total over `target`. *empty counts the cells with no counts. */
cp_status cp_size_factors(cp_arena *arena, const cp_rows *counts, double target, cp_dense *out,
                          int64_t *empty);

/* One column: the mean of ln(1 + x) in each cell, or with `by_feature` in each feature. */
cp_status cp_clr_centres(cp_arena *arena, const cp_rows *counts, bool by_feature, cp_dense *out);

#endif
