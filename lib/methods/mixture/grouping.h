/* Which components of a mixture make up each cluster. */
#ifndef CP_MIXTURE_GROUPING_H
#define CP_MIXTURE_GROUPING_H

#include <stdint.h>

typedef struct {
    int components, clusters;
    int32_t *cluster; /* of each component; -1 for one that has no cell */
} cp_grouping;

/* For each cluster, the log of the sum of its components' exp(score). */
void cp_join_scores(const cp_grouping *grouping, const double *score, double *joined);

#endif
