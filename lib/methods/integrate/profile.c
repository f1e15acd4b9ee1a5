#include "integrate/profile.h"

enum { ENOUGH_FOR_LEVELS = 100 };

static bool is_marker(const cp_sums *own, const cp_sums *all, cp_value_scale scale,
                      const cp_marker_rule *rule)
{
    if (own->cells == all->cells || !(cp_share_expressed(own) > rule->least_share))
        return false;
    const cp_sums rest = cp_sums_minus(all, own);
    return cp_log_fold_change(own, &rest, scale) > rule->least_fold &&
           cp_bimodal_p(cp_bimodal_statistic(own, &rest)) < rule->most_p;
}

static double breadth_of(const cp_group_sums *sums)
{
    double excess = 0;
    for (int32_t c = 0; c < sums->groups; c++) {
        const cp_sums *own = cp_sums_of(sums, c), *all = sums->total;
        for (int64_t i = 0; i < sums->features && own->cells > 1; i++) {
            const double mean = own[i].sum / own->cells, gap = mean - all[i].sum / all->cells;
            const double variance = (own[i].squares - mean * own[i].sum) / (own->cells - 1);
            excess +=
                (own->cells * gap * gap - variance * (1 - own->cells / all->cells)) / all->cells;
        }
    }
    return CP_MAX(excess, 0);
}

/* As `core`, but a cluster with few confident cells has a second group, extra[c], of its others. */
static int32_t *add_extra_cells(cp_arena *arena, const cp_labels *clusters, const int32_t *core,
                                int32_t *extra, int32_t *groups)
{
    int32_t *group = CP_COPY(arena, int32_t, core, clusters->count);
    int64_t *sure = CP_NEW(arena, int64_t, clusters->levels);
    for (int64_t i = 0; i < clusters->count; i++)
        if (core[i] >= 0)
            sure[core[i]]++;
    *groups = clusters->levels;
    for (int32_t c = 0; c < clusters->levels; c++)
        extra[c] = sure[c] > 0 && sure[c] < ENOUGH_FOR_LEVELS ? (*groups)++ : -1;
    for (int64_t i = 0; i < clusters->count; i++)
        if (core[i] < 0 && clusters->code[i] >= 0)
            group[i] = extra[clusters->code[i]];
    return group;
}

static void take_levels(const cp_sums *own, const cp_sums *more, int64_t features,
                        cp_profile_level *level)
{
    double total = 0;
    for (int64_t i = 0; i < features; i++)
        total += own[i].linear + more[i].linear;
    const cp_profile_level none = cp_level_of(0);
    for (int64_t i = 0; i < features; i++) {
        const double sum = own[i].linear + more[i].linear;
        level[i] = sum > 0 ? cp_level_of(1e4 * sum / total) : none;
    }
}

cp_status cp_profile_clusters(cp_arena *arena, const cp_rows *values, cp_value_scale scale,
                              const cp_labels *clusters, const int32_t *core,
                              const cp_marker_rule *rule, cp_batch_profiles *out)
{
    cp_arena *scratch = cp_arena_new(arena);
    cp_group_sums sums;
    int32_t *extra = CP_RAW(scratch, int32_t, clusters->levels), groups;
    const int32_t *group = add_extra_cells(scratch, clusters, core, extra, &groups);
    CP_TRY(cp_sum_groups(scratch, values, group, groups, scale, &sums));
    while (sums.groups > clusters->levels) {
        const cp_sums *last = cp_sums_of(&sums, --sums.groups);
        for (int64_t i = 0; i < sums.features; i++)
            sums.total[i] = cp_sums_minus(&sums.total[i], &last[i]);
    }
    *out = (cp_batch_profiles){CP_NEW(arena, cp_profile, clusters->levels), sums.features,
                               out->place, breadth_of(&sums)};
#pragma omp parallel for schedule(dynamic) if (values->chunks > 8)
    for (int32_t c = 0; c < clusters->levels; c++) {
        const cp_sums *own = cp_sums_of(&sums, c);
        if (!sums.features || own->cells == 0)
            continue;
        cp_profile *profile = &out->cluster[c];
        *profile =
            (cp_profile){CP_RAW(arena, float, sums.features), CP_RAW(arena, bool, sums.features),
                         CP_NEW(arena, cp_profile_level, sums.features)};
        if (scale == CP_LOG1P_VALUES)
            take_levels(own, extra[c] < 0 ? own : cp_sums_of(&sums, extra[c]), sums.features,
                        profile->level);
        for (int64_t i = 0; i < sums.features; i++) {
            const double sum = scale == CP_SIGNED_VALUES ? own[i].linear : own[i].sum;
            profile->mean[i] = (float)(sum / own[i].cells);
            profile->is_marker[i] = is_marker(&own[i], &sums.total[i], scale, rule);
        }
    }
    cp_arena_free(scratch);
    return CP_OK;
}

/* Numbers the flagged features that are also common, and gives the others -1. */
static int32_t number_columns(int32_t *column, const bool *common, int64_t features)
{
    int32_t listed = 0;
    for (int64_t i = 0; i < features; i++)
        column[i] = column[i] && common[i] ? listed++ : -1;
    return listed;
}

cp_profile_table cp_tabulate_profiles(cp_arena *arena, cp_matching *matching,
                                      const cp_batch_profiles *batch, const bool *common,
                                      int64_t features)
{
    const int32_t *first = cp_first_clusters(arena, matching);
    int32_t *marker = CP_NEW(arena, int32_t, features),
            *expressed = CP_NEW(arena, int32_t, features);
    for (int64_t c = 0; c < matching->clusters; c++) {
        const int32_t b = matching->cluster[c].batch;
        const cp_profile *own = &batch[b].cluster[c - first[b]];
        for (int64_t i = 0; own->mean && i < batch[b].features; i++) {
            marker[batch[b].place[i]] |= own->is_marker[i];
            expressed[batch[b].place[i]] |= cp_is_well_expressed(own->level[i]);
        }
    }
    const int64_t listed = number_columns(marker, common, features), words = (listed + 63) / 64;
    const int64_t levels = number_columns(expressed, common, features);
    const cp_profile_table table = {cp_dense_new(arena, matching->clusters, listed),
                                    CP_NEW(arena, uint64_t, matching->clusters * words),
                                    words,
                                    CP_NEW(arena, cp_profile_level, matching->clusters * levels),
                                    levels,
                                    batch};
    for (int64_t c = 0; c < matching->clusters; c++) {
        const int32_t b = matching->cluster[c].batch;
        const cp_profile *own = &batch[b].cluster[c - first[b]];
        for (int64_t i = 0; own->mean && i < batch[b].features; i++) {
            const int32_t place = batch[b].place[i], to = marker[place];
            if (expressed[place] >= 0)
                table.level[c * levels + expressed[place]] = own->level[i];
            if (to < 0)
                continue;
            cp_row(&table.mean, c)[to] = own->mean[i];
            table.markers[c * words + to / 64] |= (uint64_t)own->is_marker[i] << to % 64;
            matching->cluster[c].markers += own->is_marker[i];
        }
    }
    return table;
}
