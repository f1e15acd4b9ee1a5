/* One clustering from several partitions of the same items. */
#ifndef CP_GRAPH_CONSENSUS_H
#define CP_GRAPH_CONSENSUS_H

#include "base/names.h"
#include "base/status.h"

typedef struct {
    cp_labels clusters; /* numbered by falling size */
    int values;
    double *share; /* the greatest singular values, falling, as shares of the sum of all */
} cp_consensus_result;

/* Entry (i, j) of the consensus matrix is the share of the partitions that put i with j. The
 * number of clusters is that of its singular values above `least_share` of their sum, and at
 * least one. The items are cut into that many by average linkage on one minus the matrix.
 *
 * The matrix is never formed: items that agree in every partition have the same row, so the work
 * is done on those groups, weighted by size. Every item needs a label in every partition. */
cp_status cp_consensus(cp_arena *arena, const cp_labels *partitions, int count, double least_share,
                       cp_consensus_result *out);

#endif
