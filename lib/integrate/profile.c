#include "integrate/profile.h"

static bool is_marker(const cp_sums *own, const cp_sums *all, cp_value_scale scale,
                      const cp_marker_rule *rule)
{
    if (own->cells == all->cells || !(cp_share_expressed(own) > rule->least_share))
        return false;
    const cp_sums rest = cp_sums_minus(all, own);
    return cp_log_fold_change(own, &rest, scale) > rule->least_fold &&
           cp_bimodal_p(cp_bimodal_statistic(own, &rest)) < rule->most_p;
}

cp_status cp_profile_clusters(cp_arena *arena, const cp_rows *values, cp_value_scale scale,
                              const int32_t *core, int32_t clusters, const cp_marker_rule *rule,
                              cp_profile *out)
{
    cp_arena *scratch = cp_arena_new(arena);
    cp_group_sums sums;
    CP_TRY(cp_sum_groups(scratch, values, core, clusters, scale, &sums));
#pragma omp parallel for schedule(dynamic) if (values->chunks > 8)
    for (int32_t c = 0; c < clusters; c++) {
        const cp_sums *own = cp_sums_of(&sums, c);
        out[c] = (cp_profile){0};
        if (!sums.features || own->cells == 0)
            continue;
        out[c] =
            (cp_profile){CP_RAW(arena, float, sums.features), CP_RAW(arena, bool, sums.features)};
        for (int64_t i = 0; i < sums.features; i++) {
            const double sum = scale == CP_SIGNED_VALUES ? own[i].linear : own[i].sum;
            out[c].mean[i] = (float)(sum / own[i].cells);
            out[c].is_marker[i] = is_marker(&own[i], &sums.total[i], scale, rule);
        }
    }
    cp_arena_free(scratch);
    return CP_OK;
}

/* Gives each listed feature of the union its column plus one, and the others 0. */
static int32_t list_features(const cp_matching *matching, const cp_profile *profile,
                             const cp_feature_places *of_batch, const bool *common,
                             int64_t features, int32_t *column)
{
    for (int64_t c = 0; c < matching->clusters; c++) {
        const cp_feature_places *own = &of_batch[matching->cluster[c].batch];
        for (int64_t i = 0; profile[c].mean && i < own->count; i++)
            column[own->place[i]] |= profile[c].is_marker[i] && common[own->place[i]];
    }
    int32_t count = 0;
    for (int64_t i = 0; i < features; i++)
        column[i] = column[i] ? ++count : 0;
    return count;
}

cp_profile_table cp_tabulate_profiles(cp_arena *arena, cp_matching *matching,
                                      const cp_profile *profile, const cp_feature_places *of_batch,
                                      const bool *common, int64_t features)
{
    int32_t *column = CP_NEW(arena, int32_t, features);
    const int32_t listed = list_features(matching, profile, of_batch, common, features, column);
    const int64_t words = (listed + 63) / 64;
    const cp_profile_table table = {cp_dense_new(arena, matching->clusters, listed),
                                    CP_NEW(arena, uint64_t, matching->clusters * words), words};
    for (int64_t c = 0; c < matching->clusters; c++) {
        const cp_feature_places *own = &of_batch[matching->cluster[c].batch];
        for (int64_t i = 0; profile[c].mean && i < own->count; i++) {
            const int32_t to = column[own->place[i]] - 1;
            if (to < 0)
                continue;
            cp_row(&table.mean, c)[to] = profile[c].mean[i];
            table.markers[c * words + to / 64] |= (uint64_t)profile[c].is_marker[i] << to % 64;
            matching->cluster[c].markers += profile[c].is_marker[i];
        }
    }
    return table;
}
