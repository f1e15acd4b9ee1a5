#include "report/verdict.h"

#include "plot/matches.h"

#include <math.h>

/* An unmatched cluster is held to the mixing of two equal batches. */
static double mixing_of(const cp_cluster_evidence *cluster)
{
    const double ideal = cluster->matched ? cluster->mixing.ideal : 0.5;
    return cluster->mixing.foreign < ideal ? cluster->mixing.foreign / ideal : 1;
}

/* An unmatched cluster has nothing that it should mix with, and counts as 1. */
static double mean_mixing(const cp_cluster_evidence *cluster, int32_t clusters)
{
    double sum = 0, cells = 0;
    for (int32_t c = 0; c < clusters; c++) {
        sum += cluster[c].mixing.cells * (cluster[c].matched ? mixing_of(&cluster[c]) : 1);
        cells += cluster[c].mixing.cells;
    }
    return cells > 0 ? sum / cells : 1;
}

/* Where mixing is poor on the whole, every cluster that adds to that is unmixed. */
static cp_cluster_standing stand(const cp_cluster_evidence *cluster, bool poor,
                                 const cp_verdict_limits *limits)
{
    const double mixing = mixing_of(cluster);
    if (cluster->matched && mixing < (poor ? limits->least_mixing : limits->apart_mixing))
        return CP_UNMIXED_CLUSTER;
    if (cluster->matched)
        return cluster->probability < CP_DOUBTFUL_MATCH ? CP_DOUBTFUL_CLUSTER : CP_MIXED_CLUSTER;
    if (cluster->probability * (1 - cluster->mixing.foreign) > limits->most_doubt)
        return CP_MISSED_CLUSTER;
    return mixing < limits->apart_mixing ? CP_OWN_CLUSTER : CP_MIXED_CLUSTER;
}

/* One term of the doubt, and the cluster that adds most to it. */
typedef struct {
    double value, most;
    int32_t cluster;
} term;

static void weigh_doubt(const cp_cluster_evidence *cluster, int32_t clusters, double half_cells,
                        term *missed, term *misplaced)
{
    double weights = 0;
    for (int32_t c = 0; c < clusters; c++) {
        const cp_cluster_evidence *own = &cluster[c];
        const double weight = own->mixing.cells / (own->mixing.cells + half_cells);
        const double part = weight * (own->matched ? (1 - own->probability) * fmax(own->rise, 0)
                                                   : own->probability * (1 - own->mixing.foreign));
        term *sum = own->matched ? misplaced : missed;
        weights += weight;
        sum->value += part;
        if (part > sum->most)
            *sum = (term){sum->value, part, c};
    }
    missed->value = missed->most;
    misplaced->value = weights > 0 ? misplaced->value / weights : 0;
}

cp_integration_verdict cp_reach_verdict(cp_arena *arena, const cp_cluster_evidence *cluster,
                                        int32_t clusters, double blurring,
                                        const cp_verdict_limits *limits)
{
    cp_integration_verdict verdict = {.standing = CP_NEW(arena, cp_cluster_standing, clusters)};
    const double mixing = mean_mixing(cluster, clusters);
    const bool poor = mixing < limits->least_mixing;
    const bool blurred = blurring > limits->most_blurring;
    double cells = 0;
    for (int32_t c = 0; c < clusters; c++) {
        cells += cluster[c].mixing.cells;
        verdict.standing[c] = stand(&cluster[c], poor, limits);
    }
    term missed = {0}, misplaced = {0};
    weigh_doubt(cluster, clusters, fmax(limits->half_cells, limits->half_share * cells), &missed,
                &misplaced);
    const bool doubted = missed.value + limits->weight * sqrt(misplaced.value) > limits->most_doubt;
    const bool by_missed = missed.value > limits->weight * sqrt(misplaced.value);
    /* The cluster behind the doubt is always named, even if alone it would pass. */
    if (doubted && by_missed)
        verdict.standing[missed.cluster] = CP_MISSED_CLUSTER;
    else if (doubted && verdict.standing[misplaced.cluster] == CP_MIXED_CLUSTER)
        verdict.standing[misplaced.cluster] = CP_DOUBTFUL_CLUSTER;

    for (int32_t c = 0; c < clusters; c++) {
        const double share = cluster[c].mixing.cells / fmax(cells, 1);
        verdict.share[verdict.standing[c]] += share;
        const bool shared = cluster[c].matched || cluster[c].probability > limits->likely_missed;
        if (shared && mixing_of(&cluster[c]) < limits->apart_mixing)
            verdict.apart += share;
    }
    const bool apart = verdict.apart > limits->most_apart[0];
    if (verdict.apart > limits->most_apart[1] || mixing < limits->failed_mixing)
        verdict.answer = CP_VERDICT_NO;
    else if (apart || poor || blurred || doubted)
        verdict.answer = CP_VERDICT_PARTLY;
    verdict.cause = apart       ? CP_APART_CAUSE
                    : poor      ? CP_UNMIXED_CAUSE
                    : blurred   ? CP_BLURRED_CAUSE
                    : by_missed ? CP_MISSED_CAUSE
                                : CP_DOUBTFUL_CAUSE;
    return verdict;
}
