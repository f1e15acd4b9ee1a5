/* What is kept of a cluster in order to match it. */
#ifndef CP_INTEGRATE_PROFILE_H
#define CP_INTEGRATE_PROFILE_H

#include "integrate/discord.h"
#include "integrate/matching.h"
#include "markers/bimodal.h"

typedef struct {
    double most_p, least_fold, least_share; /* the fold change is a natural log */
} cp_marker_rule;

#define CP_MARKER_RULE ((cp_marker_rule){.most_p = 0.05, .least_fold = 0.25, .least_share = 0.25})

/* Over a cluster's confident cells; the levels, over more if those are few. All are NULL if it has
 * none. */
typedef struct {
    float *mean;
    bool *is_marker;
    cp_profile_level *level; /* zeros, unless the values come from counts */
} cp_profile;

/* One batch's profiles. */
typedef struct {
    cp_profile *cluster;
    int64_t features;
    const int32_t *place; /* of each feature in the union of all batches'; the caller sets it */
    /* The variance between its clusters, summed over the features, less what sampling alone
     * would give. It is near 0 if the batch holds a single type. */
    double breadth;
} cp_batch_profiles;

/* `core` gives each confident cell's cluster, and is negative for other cells. A marker passes the
 * rule against the confident cells of all the batch's other clusters. */
cp_status cp_profile_clusters(cp_arena *arena, const cp_rows *values, cp_value_scale scale,
                              const cp_labels *clusters, const int32_t *core,
                              const cp_marker_rule *rule, cp_batch_profiles *out);

/* The profiles of all batches over one list of features: the common ones that mark some
 * cluster. A cluster with no confident cells has zeros. */
typedef struct {
    cp_dense mean;
    uint64_t *markers; /* a row of `words` words of bits for each cluster */
    int64_t words;
    /* A row of `levels` for each cluster, over the common features that some express well. */
    cp_profile_level *level;
    int64_t levels;
    const cp_batch_profiles *batch;
} cp_profile_table;

/* `common` flags some of the `features` of the union. Sets each cluster's count of markers. */
cp_profile_table cp_tabulate_profiles(cp_arena *arena, cp_matching *matching,
                                      const cp_batch_profiles *batch, const bool *common,
                                      int64_t features);

#endif
