/* The clusters that a matching is made from, and the stamps that tie it to them. */
#ifndef CP_INTEGRATE_MATCH_CLUSTER_FRAMES_H
#define CP_INTEGRATE_MATCH_CLUSTER_FRAMES_H

#include "integrate/matching.h"
#include "stream/cells.h"

/* One batch's clusters, and for each cell its cluster if it is confident and -1 if not. */
typedef struct {
    cp_labels clusters;
    int32_t types; /* the first clusters are known types; see cp_group_by_type */
    int32_t *core;
    const char *stamp; /* changes if the cells, the clusters or the confident cells do */
} cp_batch_clusters;

/* Refuses a merged block, and confident cells that belong to another clustering. `label` is NULL,
 * or names a column of known types, which the batch may lack. */
cp_status cp_get_batch_clusters(cp_block *block, const char *column, const char *label,
                                cp_batch_clusters *out);
/* Appends the batch and its clusters. */
void cp_add_batch(cp_arena *arena, cp_matching *matching, const char *name,
                  const cp_batch_clusters *own);

/* Records what the matches were made from: a stamp for each batch. */
void cp_put_stamps(cp_block *common, const cp_matching *matching, const char *column,
                   const char *label, const cp_words *stamps);

/* The cells of all batches, stacked, with each one's cluster in the matching. */
typedef struct {
    int64_t cells;
    int32_t *batch;
    int32_t *cluster, *core; /* as in cp_batch_clusters */
} cp_stacked_clusters;

/* Starts a matching from the blocks' clusters. The stamps in `common` must be of just these. */
cp_status cp_stack_clusters(cp_arena *arena, cp_block *common, cp_block *const *blocks,
                            int64_t count, cp_matching *matching, cp_stacked_clusters *cells);

#endif
