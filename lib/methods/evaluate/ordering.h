/* How well one pseudotime agrees with another. Cells that lack either are left out, and a score
 * is NaN if either is constant. */
#ifndef CP_EVALUATE_ORDERING_H
#define CP_EVALUATE_ORDERING_H

#include "base/arena.h"

typedef struct {
    double pos;     /* of the pairs tied in neither, the share in the same order in both */
    double kendall; /* tau-b */
} cp_concordance;

/* Takes O(n log n). */
cp_concordance cp_concord(cp_arena *arena, const double *x, const double *y, int64_t count);

/* Pearson's r over the listed cells. */
double cp_pearson(const double *x, const double *y, const int32_t *cells, int64_t count);

#endif
