#include "markers/markers.h"

#include "base/order.h"
#include "markers/bimodal.h"
#include "markers/binned.h"
#include "markers/specificity.h"
#include "stats/tails.h"

#include <math.h>

/* Each group and feature costs about 100 bytes. */
#define MOST_TESTS 5e7

/* Bytes for sorting. With a fixed budget the passes would grow with the cells, and so the time
 * with their square. */
enum { LEAST_BUDGET = 300000000, BUDGET_FOR_A_CELL = 2700 };

/* One division of the cells into groups, and what the passes over the matrix found. */
typedef struct {
    const cp_marker_assay *assay;
    const cp_marker_options *options;
    const char *const *name; /* of each group */
    cp_group_sums sums;
    cp_ranking ranking;
    const cp_rivals *rivals;
} evidence;

static cp_status rank_values(cp_arena *arena, const int32_t *code, int32_t groups, evidence *e)
{
    const cp_rows *values = e->assay->values;
    int64_t cells = 0;
    for (int64_t i = 0; i < values->rows; i++)
        cells += code[i] >= 0;
    if (cells > CP_MOST_SORTED_CELLS && !e->options->exact)
        return cp_rank_in_bins(arena, values, code, groups, e->assay->scale, &e->sums, &e->ranking);
    const int64_t budget = e->options->megabytes ? e->options->megabytes * INT64_C(1000000)
                                                 : CP_MAX(LEAST_BUDGET, BUDGET_FOR_A_CELL * cells);
    CP_TRY(cp_sum_groups(arena, values, code, groups, e->assay->scale, &e->sums));
    return cp_rank_exactly(arena, values, code, &e->sums, budget, &e->ranking);
}

static cp_status weigh(cp_arena *arena, const int32_t *code, int32_t groups, evidence *e,
                       bool *tested)
{
    const int64_t features = e->assay->values->cols;
    if (groups > CP_MOST_RANKED_GROUPS || (double)groups * (double)features > MOST_TESTS)
        return cp_fail("%d groups by %lld features are too many to test", groups,
                       (long long)features);
    CP_TRY(rank_values(arena, code, groups, e));
    e->rivals = cp_find_rivals(arena, &e->sums);
    for (int32_t g = 0; g < groups; g++)
        for (int64_t f = 0; f < features; f++)
            tested[f] |= e->options->all ||
                         cp_share_expressed(cp_sums_of(&e->sums, g) + f) >= e->options->least_share;
    return CP_OK;
}

static cp_marker test_feature(const evidence *e, int32_t group, int64_t f)
{
    const cp_marker_assay *assay = e->assay;
    const cp_sums *in = cp_sums_of(&e->sums, group) + f;
    const cp_sums out = cp_sums_minus(e->sums.total + f, in);
    const cp_rank_test ranks = cp_wilcoxon(&e->ranking, &e->sums, group, f);
    const cp_marker_specificity own = cp_specificity_of(e->rivals, group, f);
    const cp_sums *closest = cp_sums_of(&e->sums, own.closest) + f;
    const bool by_ranks = e->options->test == CP_WILCOXON_TEST;
    const double statistic = by_ranks ? ranks.z : cp_bimodal_statistic(in, &out);
    return (cp_marker){
        .cluster = e->name[group],
        .id = assay->id[f],
        .name = assay->name[f],
        .modality = assay->modality,
        .log2_fold_change = cp_log_fold_change(in, &out, assay->scale) / assay->doubling,
        .share_in = cp_share_expressed(in),
        .share_out = cp_share_expressed(&out),
        .statistic = statistic,
        .p = by_ranks ? cp_normal_two_tails(statistic) : cp_bimodal_p(statistic),
        .auc = ranks.auc,
        .specificity = own.specificity,
        .closest = e->name[own.closest],
        .log2_fold_closest = cp_log_fold_change(in, closest, assay->scale) / assay->doubling,
    };
}

/* `up` is positive where the group is higher; the result, where that is the direction asked for. */
static double as_asked(double up, const cp_marker_options *options)
{
    return options->direction == CP_EITHER ? fabs(up) : options->direction == CP_LOWER ? -up : up;
}

static double strength(const cp_marker *m, const cp_marker_options *options)
{
    return as_asked(options->test == CP_WILCOXON_TEST ? m->statistic
                                                      : copysign(m->statistic, m->log2_fold_change),
                    options);
}

static bool passes(const cp_marker *m, const cp_marker_options *options)
{
    const bool higher = m->log2_fold_change > 0;
    return (options->direction == CP_EITHER || higher == (options->direction == CP_HIGHER)) &&
           strength(m, options) >= 0 && fabs(m->log2_fold_change) >= options->least_fold &&
           (higher ? m->share_in : m->share_out) >= options->least_share &&
           m->p_adjusted <= options->most_p;
}

/* The markers' positions, the best first. */
static const int32_t *best_first(cp_arena *arena, const cp_marker *marker, int64_t count,
                                 const cp_marker_options *options)
{
    double *key = CP_RAW(arena, double, count);
    for (int64_t i = 0; i < count; i++)
        key[i] = 0 - strength(&marker[i], options);
    const int32_t *by_statistic = cp_order(arena, key, count);
    if (options->rank == CP_BY_STATISTIC)
        return by_statistic;
    for (int64_t i = 0; i < count; i++)
        key[i] = 0 - as_asked(marker[by_statistic[i]].specificity, options);
    int32_t *order = cp_order(arena, key, count);
    for (int64_t i = 0; i < count; i++)
        order[i] = by_statistic[order[i]];
    return order;
}

static void list_group(cp_arena *arena, const evidence *e, int32_t group, cp_marker_list *list)
{
    cp_arena *scratch = cp_arena_new(arena);
    const cp_marker_options *options = e->options;
    const int64_t features = e->sums.features;
    cp_marker *marker = CP_RAW(scratch, cp_marker, features);
    double *p = CP_RAW(scratch, double, features);
    for (int64_t f = 0; f < features; f++) {
        marker[f] = test_feature(e, group, f);
        p[f] = marker[f].p;
    }
    const double *adjusted = cp_benjamini_hochberg(scratch, p, features);
    int64_t count = 0;
    for (int64_t f = 0; f < features; f++) {
        marker[f].p_adjusted = adjusted[f];
        if (options->all || passes(&marker[f], options))
            marker[count++] = marker[f];
    }
    const int32_t *order = best_first(scratch, marker, count, options);
    count = options->top ? CP_MIN(count, options->top) : count;
    list->item =
        cp_reserve(arena, list->item, &list->capacity, list->count + count, sizeof *marker);
    for (int64_t i = 0; i < count; i++)
        list->item[list->count++] = marker[order[i]];
    cp_arena_free(scratch);
}

static cp_status against_rest(cp_arena *arena, evidence e, const cp_contrasts *contrasts,
                              cp_marker_list *lists, bool *tested)
{
    cp_arena *scratch = cp_arena_new(arena);
    const cp_labels *groups = contrasts->groups;
    e.name = groups->name;
    CP_TRY(weigh(scratch, groups->code, groups->levels, &e, tested));
#pragma omp parallel for schedule(dynamic)
    for (int32_t g = 0; g < groups->levels; g++)
        if (contrasts->wanted[g])
            list_group(arena, &e, g, &lists[g]);
    cp_arena_free(scratch);
    return CP_OK;
}

static cp_status against_one(cp_arena *arena, evidence e, const cp_contrasts *contrasts,
                             int32_t group, cp_marker_list *list, bool *tested)
{
    cp_arena *scratch = cp_arena_new(arena);
    const cp_labels *groups = contrasts->groups;
    int32_t *side = CP_RAW(scratch, int32_t, groups->count);
    for (int64_t i = 0; i < groups->count; i++)
        side[i] = groups->code[i] == group ? 0 : groups->code[i] == contrasts->against ? 1 : -1;
    const char *const names[] = {groups->name[group], groups->name[contrasts->against]};
    e.name = names;
    CP_TRY(weigh(scratch, side, 2, &e, tested));
    list_group(arena, &e, 0, list);
    cp_arena_free(scratch);
    return CP_OK;
}

cp_status cp_find_markers(cp_arena *arena, const cp_marker_assay *assay,
                          const cp_contrasts *contrasts, const cp_marker_options *options,
                          cp_marker_list *lists, bool *tested)
{
    const evidence e = {.assay = assay, .options = options};
    if (contrasts->against < 0)
        return against_rest(arena, e, contrasts, lists, tested);
    for (int32_t g = 0; g < contrasts->groups->levels; g++)
        if (contrasts->wanted[g] && g != contrasts->against)
            CP_TRY(against_one(arena, e, contrasts, g, &lists[g], tested));
    return CP_OK;
}
