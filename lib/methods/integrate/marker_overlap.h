/* Matching as the scMC paper gives it: by the marker genes that two clusters share. */
#ifndef CP_INTEGRATE_MARKER_OVERLAP_H
#define CP_INTEGRATE_MARKER_OVERLAP_H

#include "integrate/matching.h"
#include "markers/bimodal.h"

typedef struct {
    double most_p, least_fold, least_share; /* the fold change is a natural log */
} cp_marker_rule;

/* The paper's values. */
#define CP_MARKER_RULE ((cp_marker_rule){.most_p = 0.05, .least_fold = 0.25, .least_share = 0.25})
#define CP_PUBLISHED_THRESHOLD 0.6

/* One batch's clusters, over their confident cells. */
typedef struct {
    cp_dense mean;
    bool *is_marker; /* of the same shape */
} cp_batch_markers;

/* `core` gives each confident cell's cluster, and is negative for other cells. A marker passes the
 * rule against the confident cells of all the batch's other clusters. */
cp_status cp_find_batch_markers(cp_arena *arena, const cp_rows *values, cp_value_scale scale,
                                const int32_t *core, int32_t clusters, const cp_marker_rule *rule,
                                cp_batch_markers *out);

/* Two clusters match if the mean of these is above the threshold:
 *   overlap   the markers that they share, as a share of the shorter list;
 *   cosine    of their means over the markers of either.
 * Only common features count. Also sets each cluster's number of markers. */
void cp_match_by_markers(cp_arena *arena, const cp_batch_markers *batch,
                         const cp_feature_union *features, const cp_match_options *options,
                         cp_matching *matching);

#endif
