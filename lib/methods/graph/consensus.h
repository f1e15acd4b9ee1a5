/* One clustering from several partitions of the same items. */
#ifndef CP_GRAPH_CONSENSUS_H
#define CP_GRAPH_CONSENSUS_H

#include "base/names.h"
#include "base/status.h"

typedef struct {
    double least_share;
    /* If above 0, the number of clusters, whatever the singular values. The linkage is then exact
     * only among the larger groups, which bounds its time. */
    int32_t clusters;
} cp_consensus_options;

typedef struct {
    cp_labels clusters; /* numbered by falling size */
    int chosen;         /* the number of clusters sought */
    int64_t values;
    double *share; /* the singular values that are not zero, falling, as shares of their sum */
} cp_consensus_result;

/* Entry (i, j) of the consensus matrix is the share of the partitions that put i with j. The
 * number of clusters is that of its singular values above `least_share` of their sum. The items
 * are cut into that many by average linkage on one minus the matrix.
 *
 * The matrix is never formed: items that agree in every partition have the same row, so the work
 * is done on those groups, weighted by size. Every item needs a label in every partition.
 * Partitions that overlap in thousands of labels are refused. */
cp_status cp_consensus(cp_arena *arena, const cp_labels *partitions, int count,
                       const cp_consensus_options *options, cp_consensus_result *out);

#endif
