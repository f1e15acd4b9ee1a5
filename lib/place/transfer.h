/* Giving new cells what is known of their nearest reference cells. */
#ifndef CP_PLACE_TRANSFER_H
#define CP_PLACE_TRANSFER_H

#include "base/names.h"
#include "graph/knn.h"

#define CP_UNKNOWN "unknown"

typedef struct {
    const char **label;
    double *confidence; /* the winner's share of the votes; 0 for an unknown cell */
} cp_votes;

/* Each neighbour votes with weight exp(-(d / d')^2), where d' is the distance of the farthest. A
 * cell is CP_UNKNOWN if it is so flagged, or if none of its neighbours has a label. */
cp_votes cp_transfer_labels(cp_arena *arena, const cp_neighbours *near, const cp_labels *labels,
                            const bool *unknown);

/* In each dimension, the median of the neighbours' places. A mean could fall between islands. */
cp_dense cp_transfer_layout(cp_arena *arena, const cp_neighbours *near, const cp_dense *layout);

#endif
