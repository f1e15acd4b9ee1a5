#include "report/verdict.h"

#include "plot/matches.h"

#include <math.h>

/* An unmatched cluster is held to the mixing of two equal batches. */
static bool lies_apart(const cp_cluster_evidence *cluster, const cp_verdict_limits *limits)
{
    return cluster->mixing.foreign <
           limits->least_mixing * (cluster->matched ? cluster->mixing.ideal : 0.5);
}

static cp_cluster_standing stand(const cp_cluster_evidence *cluster,
                                 const cp_verdict_limits *limits)
{
    const bool apart = lies_apart(cluster, limits);
    if (cluster->matched && apart)
        return CP_UNMIXED_CLUSTER;
    if (cluster->matched)
        return cluster->probability < CP_DOUBTFUL_MATCH ? CP_DOUBTFUL_CLUSTER : CP_MIXED_CLUSTER;
    if (cluster->probability > limits->most_doubt)
        return CP_MISSED_CLUSTER;
    return apart ? CP_OWN_CLUSTER : CP_MIXED_CLUSTER;
}

/* One term of the doubt, and the cluster that adds most to it. */
typedef struct {
    double value, most;
    int32_t cluster;
} term;

static void weigh_doubt(const cp_cluster_evidence *cluster, int32_t clusters, double least_cells,
                        term *missed, term *misplaced)
{
    int32_t counted = 0;
    for (int32_t c = 0; c < clusters; c++) {
        if (cluster[c].mixing.cells < least_cells)
            continue;
        term *own = cluster[c].matched ? misplaced : missed;
        const double part = cluster[c].matched
                                ? (1 - cluster[c].probability) * fmax(cluster[c].rise, 0)
                                : cluster[c].probability;
        counted++;
        own->value += part;
        if (part > own->most)
            *own = (term){own->value, part, c};
    }
    missed->value = missed->most;
    misplaced->value /= CP_MAX(counted, 1);
}

cp_integration_verdict cp_reach_verdict(cp_arena *arena, const cp_cluster_evidence *cluster,
                                        int32_t clusters, double blurring,
                                        const cp_verdict_limits *limits)
{
    cp_integration_verdict verdict = {.standing = CP_NEW(arena, cp_cluster_standing, clusters)};
    double cells = 0;
    for (int32_t c = 0; c < clusters; c++) {
        cells += cluster[c].mixing.cells;
        verdict.standing[c] = stand(&cluster[c], limits);
    }
    term missed = {0}, misplaced = {0};
    weigh_doubt(cluster, clusters, fmax(limits->least_cells, limits->least_share * cells), &missed,
                &misplaced);
    const bool doubted = missed.value + limits->weight * misplaced.value > limits->most_doubt;
    const bool by_missed = missed.value > limits->weight * misplaced.value;
    /* The cluster behind the doubt is always named, even if alone it would pass. */
    if (doubted && by_missed)
        verdict.standing[missed.cluster] = CP_MISSED_CLUSTER;
    else if (doubted && verdict.standing[misplaced.cluster] == CP_MIXED_CLUSTER)
        verdict.standing[misplaced.cluster] = CP_DOUBTFUL_CLUSTER;

    for (int32_t c = 0; c < clusters; c++) {
        const double share = cluster[c].mixing.cells / fmax(cells, 1);
        verdict.share[verdict.standing[c]] += share;
        if (verdict.standing[c] != CP_OWN_CLUSTER && lies_apart(&cluster[c], limits))
            verdict.apart += share;
    }
    const bool apart = verdict.apart > limits->most_apart[0],
               blurred = blurring > limits->most_blurring;
    verdict.answer = verdict.apart > limits->most_apart[1] ? CP_VERDICT_NO
                     : apart || blurred || doubted         ? CP_VERDICT_PARTLY
                                                           : CP_VERDICT_YES;
    verdict.cause = apart       ? CP_APART_CAUSE
                    : blurred   ? CP_BLURRED_CAUSE
                    : by_missed ? CP_MISSED_CAUSE
                                : CP_DOUBTFUL_CAUSE;
    return verdict;
}
