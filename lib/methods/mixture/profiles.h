/* What a fitted mixture says of its clusters and batches, in terms that do not depend on how the
 * fit divided a feature's level between alpha and the factors. */
#ifndef CP_MIXTURE_PROFILES_H
#define CP_MIXTURE_PROFILES_H

#include "mixture/grouping.h"
#include "mixture/model.h"

typedef struct {
    /* Features by clusters: the expected share of a cell's counts, in a batch with each feature's
     * mean factor. Components count by their weight. */
    cp_dense share;
    double *sum;     /* of alpha in each cluster: the higher, the less its cells vary */
    cp_dense factor; /* features by batches; each row has mean 1 */
} cp_profiles;

cp_profiles cp_cluster_profiles(cp_arena *arena, const cp_mixture *model, int source,
                                const cp_grouping *grouping);

#endif
