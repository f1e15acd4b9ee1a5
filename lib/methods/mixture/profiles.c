#include "mixture/profiles.h"

#include <math.h>

/* Fills in `relative`, and returns each feature's mean factor. */
static double *split_factors(cp_arena *arena, const cp_source_model *source,
                             const cp_dense *relative)
{
    const int64_t batches = relative->cols;
    double *mean = CP_NEW(arena, double, source->features);
    for (int64_t i = 0; i < source->features; i++) {
        for (int64_t g = 0; g < batches; g++)
            mean[i] += source->factor[g * source->features + i] / (double)batches;
        for (int64_t g = 0; g < batches; g++)
            cp_row(relative, i)[g] = (float)(source->factor[g * source->features + i] / mean[i]);
    }
    return mean;
}

cp_profiles cp_cluster_profiles(cp_arena *arena, const cp_mixture *model, int source,
                                const cp_grouping *grouping)
{
    const cp_source_model *own = &model->source[source];
    const cp_profiles profiles = {
        .share = cp_dense_new(arena, own->features, grouping->clusters),
        .sum = CP_NEW(arena, double, grouping->clusters),
        .factor = cp_dense_new(arena, own->features, model->batches),
    };
    const double *level = split_factors(arena, own, &profiles.factor);
    double log_weight[CP_MAX_COMPONENTS];
    cp_join_scores(grouping, model->log_weight, log_weight);
    for (int k = 0; k < model->components; k++) {
        const int cluster = grouping->cluster[k];
        const double weight = exp(model->log_weight[k] - log_weight[cluster]);
        double sum = 0;
        for (int64_t i = 0; i < own->features; i++)
            sum += level[i] * own->alpha[i * model->width + k];
        for (int64_t i = 0; i < own->features; i++)
            cp_row(&profiles.share, i)[cluster] +=
                (float)(weight * level[i] * own->alpha[i * model->width + k] / sum);
        profiles.sum[cluster] += weight * sum;
    }
    return profiles;
}
