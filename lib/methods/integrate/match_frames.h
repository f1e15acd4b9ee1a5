/* A matching as the tables clusters, matches and refused. */
#ifndef CP_INTEGRATE_MATCH_FRAMES_H
#define CP_INTEGRATE_MATCH_FRAMES_H

#include "formats/table.h"
#include "integrate/match_cluster_frames.h"

#define CP_MATCH_FRAMES                                                                            \
    CP_UNS_REFUSED "/*", CP_UNS_CLUSTERS "/*", CP_UNS_MATCHES "/*", CP_UNS_MATCHED_ON "/*"

/* A user's table of matches. The first checks its columns. In the second, a row counts as certain
 * unless it has a probability above the threshold: so a refused pair can be pasted in as it is. */
cp_status cp_check_match_table(cp_arena *arena, const cp_table *table);
cp_status cp_take_match_table(cp_arena *arena, const cp_table *table, double threshold,
                              cp_matching *matching);

/* Only the published rule counts each cluster's markers. */
void cp_put_match_clusters(cp_block *block, const cp_matching *matching, bool with_markers);
/* `table` is CP_UNS_MATCHES or CP_UNS_REFUSED. */
void cp_put_pairs(cp_block *block, const char *table, const cp_matching *matching);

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
