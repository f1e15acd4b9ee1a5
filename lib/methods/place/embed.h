/* Putting a new batch into the embedding of a finished integration, which does not move. */
#ifndef CP_PLACE_EMBED_H
#define CP_PLACE_EMBED_H

#include "graph/knn.h"
#include "integrate/align.h"
#include "integrate/rescale.h"
#include "linalg/pca.h"

typedef struct {
    cp_scaling scaling;
    cp_dense vectors; /* genes by dimensions, with orthonormal columns */
    cp_rescale rescale;
    cp_dense cells; /* as seen through the rescaling */
} cp_integration;

/* What is known of the new cells' types. */
typedef struct {
    const cp_labels *clusters;
    const int32_t *label;          /* of each new cell; -1 if it is unknown */
    const cp_labels *of_reference; /* the same labels, on the integration's cells */
} cp_embed_guide;

/* `values` has a column for each row of the vectors, on which the cells are projected.
 *
 * The batch's shift is the geometric median of the gaps between its known clusters and the nearest
 * reference cells of their label. What is left is removed as by cp_align, guided by the known
 * cells. */
cp_status cp_embed_batch(cp_arena *arena, const cp_integration *reference, const cp_rows *values,
                         const cp_embed_guide *guide, const cp_align_options *options,
                         cp_random random, cp_dense *out);

/* In each dimension, the median of the neighbours' places. A mean could fall between islands. */
cp_dense cp_transfer_layout(cp_arena *arena, const cp_neighbours *near, const cp_dense *layout);

#endif
