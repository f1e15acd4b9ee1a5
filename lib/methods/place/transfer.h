/* Giving new cells what is known of their nearest reference cells. */
#ifndef CP_PLACE_TRANSFER_H
#define CP_PLACE_TRANSFER_H

#include "graph/knn.h"
#include "place/logistic.h"

#define CP_UNKNOWN "unknown"

enum { CP_MOST_VOTERS = 1000 };

typedef struct {
    cp_labels labels; /* of the reference's cells */
    cp_logistic model;
} cp_label_source;

typedef struct {
    const char **label;
    double *confidence; /* the winner's share of the votes; 0 for an unknown cell */
} cp_votes;

/* The regression has half the votes: it is the surer where two types meet. The neighbours share
 * the rest, and serve for labels of any shape. Each weighs exp(-3 (d / d')^2), where d' is the
 * distance of the farthest. A cell is CP_UNKNOWN if it is so flagged, or if none of its
 * neighbours has a label. */
cp_votes cp_transfer_labels(cp_arena *arena, const cp_label_source *source, const cp_dense *cells,
                            const cp_neighbours *near, const bool *unknown);

/* In each dimension, the median of the neighbours' places. A mean could fall between islands. */
cp_dense cp_transfer_layout(cp_arena *arena, const cp_neighbours *near, const cp_dense *layout);

#endif
