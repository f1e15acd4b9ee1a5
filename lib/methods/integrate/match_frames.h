/* A matching as the tables clusters, matches and refused. */
#ifndef CP_INTEGRATE_MATCH_FRAMES_H
#define CP_INTEGRATE_MATCH_FRAMES_H

#include "formats/table.h"
#include "integrate/matching.h"
#include "stream/cells.h"

#define CP_MATCH_FRAMES                                                                            \
    CP_UNS_REFUSED "/*", CP_UNS_CLUSTERS "/*", CP_UNS_MATCHES "/*", CP_UNS_MATCHED_ON "/*"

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

/* A user's table of matches. The first checks its columns. In the second, a row counts as certain
 * unless it has a probability above the threshold: so a refused pair can be pasted in as it is. */
cp_status cp_check_match_table(cp_arena *arena, const cp_table *table);
cp_status cp_take_match_table(cp_arena *arena, const cp_table *table, double threshold,
                              cp_matching *matching);

void cp_put_match_clusters(cp_block *block, const cp_matching *matching);
/* `table` is CP_UNS_MATCHES or CP_UNS_REFUSED. */
void cp_put_pairs(cp_block *block, const char *table, const cp_matching *matching);
/* Records what the matches were made from: a stamp for each batch. */
void cp_put_stamps(cp_block *common, const cp_matching *matching, const char *column,
                   const char *label, const cp_words *stamps);

/* The cells of all batches, stacked, with each one's cluster in the matching. */
typedef struct {
    int64_t cells;
    int32_t *batch;
    int32_t *cluster, *core; /* as in cp_batch_clusters */
} cp_stacked_clusters;

/* Reads the matching in `common`, which must have been made from just these blocks. */
cp_status cp_get_matching(cp_arena *arena, cp_block *common, cp_block *const *blocks, int64_t count,
                          cp_matching *matching, cp_stacked_clusters *cells);

/* Gives the merged block bipartite's tables as they are. Each cell gets its cluster in them, and
 * whether that has a match, with the probability of the best. */
cp_status cp_carry_matching(cp_block *common, const cp_matching *matching,
                            const cp_stacked_clusters *cells, cp_block *merged);

/* Warns of the batches that have no match. */
void cp_warn_unmatched(cp_arena *arena, const cp_matching *matching);

#endif
