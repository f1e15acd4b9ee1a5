#include "markers/markers.h"

#include "base/order.h"
#include "markers/wilcoxon.h"
#include "stats/tails.h"

#include <math.h>

/* Each group and feature costs about 100 bytes. */
#define MOST_TESTS 5e7

/* Bytes for ranking. With a fixed budget the passes would grow with the cells, and so the time
 * with their square. */
enum { LEAST_BUDGET = 1200000000, BUDGET_FOR_A_CELL = 2700 };

typedef struct {
    cp_group_sums sums;
    double *z; /* NULL for the bimodal test */
} evidence;

static cp_status weigh(cp_arena *arena, const cp_marker_assay *assay, const int32_t *code,
                       int32_t groups, const cp_marker_options *options, evidence *out)
{
    if (groups > CP_MOST_RANKED_GROUPS || (double)groups * (double)assay->values->cols > MOST_TESTS)
        return cp_fail("%d groups by %lld features are too many to test", groups,
                       (long long)assay->values->cols);
    out->z = NULL;
    CP_TRY(cp_sum_groups(arena, assay->values, code, groups, assay->scale, &out->sums));
    if (options->test == CP_BIMODAL_TEST)
        return CP_OK;
    const int64_t budget = options->megabytes
                               ? options->megabytes * INT64_C(1000000)
                               : CP_MAX(LEAST_BUDGET, BUDGET_FOR_A_CELL * assay->values->rows);
    return cp_wilcoxon(arena, assay->values, code, &out->sums, budget, &out->z);
}

static cp_marker test_feature(const cp_marker_assay *assay, const evidence *e, int32_t group,
                              int64_t f)
{
    const cp_sums *in = cp_sums_of(&e->sums, group) + f;
    const cp_sums out = cp_sums_minus(e->sums.total + f, in);
    const double statistic =
        e->z ? e->z[group * e->sums.features + f] : cp_bimodal_statistic(in, &out);
    return (cp_marker){
        .id = assay->id[f],
        .name = assay->name[f],
        .modality = assay->modality,
        .log2_fold_change = cp_log_fold_change(in, &out, assay->scale) / assay->doubling,
        .share_in = cp_share_expressed(in),
        .share_out = cp_share_expressed(&out),
        .statistic = statistic,
        .p = e->z ? cp_normal_two_tails(statistic) : cp_bimodal_p(statistic),
    };
}

static double strength(const cp_marker *m, const cp_marker_options *options)
{
    const double up = options->test == CP_WILCOXON_TEST
                          ? m->statistic
                          : copysign(m->statistic, m->log2_fold_change);
    return options->direction == CP_EITHER ? fabs(up) : options->direction == CP_LOWER ? -up : up;
}

static bool passes(const cp_marker *m, const cp_marker_options *options)
{
    const bool higher = m->log2_fold_change > 0;
    return (options->direction == CP_EITHER || higher == (options->direction == CP_HIGHER)) &&
           strength(m, options) >= 0 && fabs(m->log2_fold_change) >= options->least_fold &&
           (higher ? m->share_in : m->share_out) >= options->least_share &&
           m->p_adjusted <= options->most_p;
}

static void list_group(cp_arena *arena, const cp_marker_assay *assay, const evidence *e,
                       int32_t group, const char *name, const cp_marker_options *options,
                       cp_marker_list *list)
{
    cp_arena *scratch = cp_arena_new(arena);
    const int64_t features = e->sums.features;
    cp_marker *tested = CP_RAW(scratch, cp_marker, features);
    double *p = CP_RAW(scratch, double, features), *weakness = CP_RAW(scratch, double, features);
    for (int64_t f = 0; f < features; f++) {
        tested[f] = test_feature(assay, e, group, f);
        p[f] = tested[f].p;
        weakness[f] = 0 - strength(&tested[f], options);
    }
    const double *adjusted = cp_benjamini_hochberg(scratch, p, features);
    const int32_t *order = cp_order(scratch, weakness, features);
    const int64_t full = list->count + (options->top ? options->top : features);
    for (int64_t i = 0; i < features && list->count < full; i++) {
        cp_marker *m = &tested[order[i]];
        m->cluster = name;
        m->p_adjusted = adjusted[order[i]];
        if (!options->all && !passes(m, options))
            continue;
        list->item = cp_reserve(arena, list->item, &list->capacity, list->count + 1, sizeof *m);
        list->item[list->count++] = *m;
    }
    cp_arena_free(scratch);
}

static cp_status against_rest(cp_arena *arena, const cp_marker_assay *assay,
                              const cp_contrasts *contrasts, const cp_marker_options *options,
                              cp_marker_list *lists)
{
    cp_arena *scratch = cp_arena_new(arena);
    const cp_labels *groups = contrasts->groups;
    evidence e;
    CP_TRY(weigh(scratch, assay, groups->code, groups->levels, options, &e));
#pragma omp parallel for schedule(dynamic)
    for (int32_t g = 0; g < groups->levels; g++)
        if (contrasts->wanted[g])
            list_group(arena, assay, &e, g, groups->name[g], options, &lists[g]);
    cp_arena_free(scratch);
    return CP_OK;
}

static cp_status against_one(cp_arena *arena, const cp_marker_assay *assay,
                             const cp_contrasts *contrasts, int32_t group,
                             const cp_marker_options *options, cp_marker_list *list)
{
    cp_arena *scratch = cp_arena_new(arena);
    const cp_labels *groups = contrasts->groups;
    int32_t *side = CP_RAW(scratch, int32_t, groups->count);
    for (int64_t i = 0; i < groups->count; i++)
        side[i] = groups->code[i] == group ? 0 : groups->code[i] == contrasts->against ? 1 : -1;
    evidence e;
    CP_TRY(weigh(scratch, assay, side, 2, options, &e));
    list_group(arena, assay, &e, 0, groups->name[group], options, list);
    cp_arena_free(scratch);
    return CP_OK;
}

cp_status cp_find_markers(cp_arena *arena, const cp_marker_assay *assay,
                          const cp_contrasts *contrasts, const cp_marker_options *options,
                          cp_marker_list *lists)
{
    if (contrasts->against < 0)
        return against_rest(arena, assay, contrasts, options, lists);
    for (int32_t g = 0; g < contrasts->groups->levels; g++)
        if (contrasts->wanted[g] && g != contrasts->against)
            CP_TRY(against_one(arena, assay, contrasts, g, options, &lists[g]));
    return CP_OK;
}
