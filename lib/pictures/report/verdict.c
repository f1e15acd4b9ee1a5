#include "report/verdict.h"

#include <math.h>

static cp_cluster_standing stand(const cp_cluster_evidence *cluster)
{
    if (!cluster->matched && cluster->mixing.foreign >= 0.1)
        return CP_MIXED_CLUSTER;
    if (!cluster->matched)
        return cluster->probability <= 0.2 ? CP_OWN_CLUSTER : CP_MISSED_CLUSTER;
    if (cluster->mixing.foreign < 0.5 * cluster->mixing.ideal)
        return CP_UNMIXED_CLUSTER;
    return cluster->probability < 0.8 ? CP_DOUBTFUL_CLUSTER : CP_MIXED_CLUSTER;
}

cp_integration_verdict cp_judge_clusters(cp_arena *arena, const cp_cluster_evidence *cluster,
                                         int32_t clusters, double blurring)
{
    cp_integration_verdict verdict = {.standing = CP_NEW(arena, cp_cluster_standing, clusters),
                                      .blurred = blurring > 0.1};
    double cells = 0;
    for (int32_t c = 0; c < clusters; c++)
        cells += cluster[c].mixing.cells;
    for (int32_t c = 0; c < clusters; c++) {
        verdict.standing[c] = stand(&cluster[c]);
        verdict.share[verdict.standing[c]] += cluster[c].mixing.cells / fmax(cells, 1);
    }
    const double apart = verdict.share[CP_UNMIXED_CLUSTER] + verdict.share[CP_MISSED_CLUSTER];
    if (apart > 0.5)
        verdict.answer = CP_VERDICT_NO;
    else if (verdict.blurred || apart + verdict.share[CP_DOUBTFUL_CLUSTER] > 0.05)
        verdict.answer = CP_VERDICT_PARTLY;
    return verdict;
}
