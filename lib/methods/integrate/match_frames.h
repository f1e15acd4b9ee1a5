/* A matching as the tables "uns/clusters" and "uns/matches". */
#ifndef CP_INTEGRATE_MATCH_FRAMES_H
#define CP_INTEGRATE_MATCH_FRAMES_H

#include "integrate/matching.h"
#include "stream/cells.h"

#define CP_MATCH_FRAMES CP_UNS_CLUSTERS "/*", CP_UNS_MATCHES "/*", CP_UNS_MATCHED_ON "/*"

/* One batch's clusters, and for each cell its cluster if it is confident and -1 if not. */
typedef struct {
    cp_labels clusters;
    int32_t *core;
    const char *stamp; /* changes if the cells, the clusters or the confident cells do */
} cp_batch_clusters;

/* Refuses a merged block, and confident cells that belong to another clustering. */
cp_status cp_get_batch_clusters(cp_block *block, const char *column, cp_batch_clusters *out);
/* Appends the batch and its clusters. */
void cp_add_batch(cp_arena *arena, cp_matching *matching, const char *name,
                  const cp_batch_clusters *own);

void cp_put_matching(cp_block *block, const cp_matching *matching);
/* Records what the matches were made from: a stamp for each batch. */
void cp_put_stamps(cp_block *common, const cp_matching *matching, const char *column,
                   const cp_words *stamps);

/* The cells of all batches, stacked, with each one's cluster in the matching. */
typedef struct {
    int64_t cells;
    int32_t *batch;
    int32_t *cluster, *core; /* as in cp_batch_clusters */
} cp_stacked_clusters;

/* Reads the matching in `common`, which must have been made from just these blocks. */
cp_status cp_get_matching(cp_arena *arena, cp_block *common, cp_block *const *blocks, int64_t count,
                          cp_matching *matching, cp_stacked_clusters *cells);

/* Warns of the batches that have no match. */
void cp_warn_unmatched(cp_arena *arena, const cp_matching *matching, const char *consequence);

#endif
