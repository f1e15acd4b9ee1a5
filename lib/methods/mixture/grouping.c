#include "mixture/grouping.h"

#include <math.h>

void cp_join_scores(const cp_grouping *grouping, const double *score, double *joined)
{
    for (int c = 0; c < grouping->clusters; c++)
        joined[c] = -INFINITY;
    for (int k = 0; k < grouping->components; k++) {
        double *sum = &joined[grouping->cluster[k]];
        const double own = score[k];
        const double gap = fabs(*sum - own), negligible = 40;
        *sum = fmax(*sum, own) + (gap < negligible ? log1p(exp(-gap)) : 0);
    }
}
