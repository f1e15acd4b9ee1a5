/* Planted batches. Each term has a case that the model gets right, and wrong without that term. */
#include "integrate/same_type.h"

#include "base/random.h"
#include "support/suite.h"

#include <math.h>

enum { GENES = 1000, CELLS = 200, OWN = 20 };

/* Log rates. Type t has OWN markers from gene t * OWN; a negative type has none. */
static cp_dense types(const int *type, int count)
{
    const cp_dense level = cp_dense_new(test_arena, count, GENES);
    for (int k = 0; k < count; k++)
        for (int g = 0; type[k] >= 0 && g < OWN; g++)
            cp_row(&level, k)[type[k] * OWN + g] = 3;
    return level;
}

#define TYPES(...) types((int[]){__VA_ARGS__}, CP_LENGTH(((int[]){__VA_ARGS__})))

static void shift_genes(const cp_dense *level, int first, int count, float by)
{
    for (int k = 0; k < level->rows; k++)
        for (int g = first; g < first + count; g++)
            cp_row(level, k)[g] += by;
}

static void add_platform(const cp_dense *level, float deviation)
{
    cp_random random = cp_random_seed(1, "");
    for (int g = 0; g < GENES; g++)
        shift_genes(level, g, 1, deviation * (float)cp_random_normal(&random));
}

/* The expected sums of Poisson counts, each of which is worth `unit`. */
static cp_group_profiles profiles(const cp_dense *level, float unit)
{
    const cp_group_profiles made = {cp_dense_copy(test_arena, level),
                                    cp_dense_copy(test_arena, level),
                                    CP_NEW(test_arena, double, level->rows)};
    for (int64_t i = 0; i < level->rows * GENES; i++) {
        const float rate = expf(level->value[i]);
        made.sum.value[i] = CELLS * rate * unit;
        made.squares.value[i] = CELLS * (rate + rate * rate) * unit * unit;
        made.cells[i / GENES] = CELLS;
    }
    return made;
}

/* The probabilities with one term's weight at 0, or with CP_MATCH_TERMS none. */
static cp_dense without(int term, const cp_dense *a, const cp_dense *b)
{
    cp_match_model model = CP_MATCH_MODEL;
    if (term < CP_MATCH_TERMS)
        model.weight[term] = 0;
    const cp_group_profiles one = profiles(a, 1), other = profiles(b, 1);
    return cp_same_type(test_arena, &one, &other, &model);
}

static void assert_decides(int term, const cp_dense *a, const cp_dense *b, bool same)
{
    const float with = without(CP_MATCH_TERMS, a, b).value[0], bare = without(term, a, b).value[0];
    ck_assert_msg((with > 0.5) == same && (bare > 0.5) != same, "%g, and %g without", with, bare);
}

START_TEST(markers_refuse_a_cluster_that_lacks_them)
{
    const cp_dense plain = TYPES(-1), varied = TYPES(0, 1);
    assert_decides(CP_MARKER_TERM, &plain, &varied, false);
}
END_TEST

START_TEST(markers_find_a_sorted_type_across_platforms)
{
    const cp_dense sorted = TYPES(0), varied = TYPES(0, 1, 2);
    add_platform(&sorted, 0.3f);
    shift_genes(&sorted, 500, 3, 2);
    shift_genes(&varied, 600, 3, 2);
    assert_decides(CP_MARKER_TERM, &sorted, &varied, true);
}
END_TEST

START_TEST(outliers_refuse_two_related_types)
{
    const cp_dense one = TYPES(0), other = TYPES(0);
    shift_genes(&one, 500, 3, 2);
    shift_genes(&other, 600, 3, 2);
    assert_decides(CP_OUTLIER_TERM, &one, &other, false);
}
END_TEST

START_TEST(a_treatment_that_raises_genes_is_no_other_type)
{
    const cp_dense control = TYPES(0), treated = TYPES(0);
    shift_genes(&treated, 500, 30, 3);
    ck_assert_float_gt(without(CP_MATCH_TERMS, &control, &treated).value[0], 0.8);
}
END_TEST

START_TEST(outliers_that_every_pair_has_are_forgiven)
{
    const cp_dense a = TYPES(0, 1, 2, 3, 4), b = TYPES(0, 1, 2, 3, 4);
    shift_genes(&a, 500, 8, 5);
    shift_genes(&b, 600, 8, 5);
    ck_assert_float_gt(without(CP_SUPPORT_TERM, &a, &b).value[0], 0.8);
}
END_TEST

/* As between species, each type differs in genes of its own. */
START_TEST(support_carries_pairs_that_would_be_refused_alone)
{
    const cp_dense a = TYPES(0, 1, 2, 3, 4), b = TYPES(0, 1, 2, 3, 4);
    for (int k = 0; k < 10; k++) {
        const cp_dense own = cp_row_range(k % 2 ? &a : &b, k / 2, 1);
        shift_genes(&own, 500 + 10 * k, 3, 2);
    }
    assert_decides(CP_SUPPORT_TERM, &a, &b, true);
}
END_TEST

START_TEST(being_mutual_settles_a_close_case)
{
    const cp_dense a = TYPES(0), b = TYPES(0);
    add_platform(&b, 0.6f);
    assert_decides(CP_MUTUAL_TERM, &a, &b, true);
}
END_TEST

/* A treatment raises 30 genes strongly, and lowers three a little. */
START_TEST(closeness_finds_one_type_that_has_no_markers)
{
    const cp_dense control = TYPES(0), treated = TYPES(0);
    shift_genes(&treated, 500, 30, 3);
    shift_genes(&control, 600, 3, 1.1f);
    assert_decides(CP_CLOSENESS_TERM, &control, &treated, true);
}
END_TEST

/* Lineages differ in so many genes that none is an outlier. */
START_TEST(closeness_refuses_two_sorted_lineages)
{
    const cp_dense one = TYPES(-1), other = TYPES(-1);
    shift_genes(&one, 0, 300, 2);
    shift_genes(&other, 300, 300, 2);
    assert_decides(CP_CLOSENESS_TERM, &one, &other, false);
}
END_TEST

static float first_term(int term, const cp_dense *a, const cp_dense *b)
{
    const cp_group_profiles one = profiles(a, 1), other = profiles(b, 1);
    cp_type_pair *pair;
    ck_assert_int_gt(cp_score_type_pairs(test_arena, &one, &other, &CP_MATCH_MODEL, &pair), 0);
    return pair->term[term];
}

START_TEST(closeness_fades_where_there_are_markers)
{
    const cp_dense sorted = TYPES(0), varied = TYPES(0, 1);
    ck_assert_float_eq_tol(first_term(CP_CLOSENESS_TERM, &sorted, &sorted), 1, 1e-4);
    ck_assert_float_eq_tol(first_term(CP_CLOSENESS_TERM, &sorted, &varied), 0, 0.05);
}
END_TEST

/* Type 0's markers are lower in b: in all of its clusters, or in that one alone. */
START_TEST(a_shortfall_that_other_pairs_show_is_forgiven)
{
    const cp_dense a = TYPES(0, 1, 2), everywhere = TYPES(0, 1, 2), alone = TYPES(0, 1, 2);
    const cp_dense first = cp_row_range(&alone, 0, 1);
    shift_genes(&everywhere, 0, OWN, -1);
    shift_genes(&first, 0, OWN, -1);
    ck_assert_float_gt(first_term(CP_MARKER_TERM, &a, &everywhere),
                       first_term(CP_MARKER_TERM, &a, &alone) + 1);
}
END_TEST

/* With one cluster a side and no gap, the markers and the support are 0, the outliers are
 * ln(1 / GENES) / 8, and the distance is 0. */
START_TEST(a_case_worked_by_hand)
{
    const cp_dense a = TYPES(0);
    const cp_match_model model = CP_MATCH_MODEL;
    const double log_odds = model.intercept + model.weight[CP_MUTUAL_TERM] +
                            model.weight[CP_CLOSENESS_TERM] * model.neutral_distance -
                            model.weight[CP_OUTLIER_TERM] * log(GENES) / 8;
    ck_assert_double_eq_tol(without(CP_MATCH_TERMS, &a, &a).value[0], 1 / (1 + exp(-log_odds)),
                            1e-4);
}
END_TEST

START_TEST(one_type_may_be_several_clusters)
{
    const cp_dense a = TYPES(0, 0, 1, 2), b = TYPES(0, 1, 3);
    add_platform(&b, 0.3f);
    const cp_dense same = without(CP_MATCH_TERMS, &a, &b);
    for (int at = 0; at < 12; at++)
        ck_assert_int_eq(same.value[at] > 0.5, at == 0 || at == 3 || at == 7);
}
END_TEST

START_TEST(neither_order_nor_scale_nor_an_empty_group_matters)
{
    const cp_dense a = TYPES(0, 1), b = TYPES(0, 2), padded = TYPES(1, 0, 2);
    add_platform(&a, 0.8f);
    const cp_dense plain = without(CP_MATCH_TERMS, &a, &b);
    const cp_group_profiles one = profiles(&padded, 100), other = profiles(&a, 1);
    one.cells[0] = 0;
    const cp_dense turned = cp_same_type(test_arena, &one, &other, &CP_MATCH_MODEL);
    for (int i = 0; i < 2; i++) {
        ck_assert_float_eq(turned.value[i], 0);
        for (int j = 0; j < 2; j++)
            ck_assert_float_eq_tol(cp_row(&turned, j + 1)[i], cp_row(&plain, i)[j], 1e-3);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, markers_refuse_a_cluster_that_lacks_them);
    tcase_add_test(tests, markers_find_a_sorted_type_across_platforms);
    tcase_add_test(tests, outliers_refuse_two_related_types);
    tcase_add_test(tests, a_treatment_that_raises_genes_is_no_other_type);
    tcase_add_test(tests, outliers_that_every_pair_has_are_forgiven);
    tcase_add_test(tests, support_carries_pairs_that_would_be_refused_alone);
    tcase_add_test(tests, being_mutual_settles_a_close_case);
    tcase_add_test(tests, closeness_finds_one_type_that_has_no_markers);
    tcase_add_test(tests, closeness_refuses_two_sorted_lineages);
    tcase_add_test(tests, closeness_fades_where_there_are_markers);
    tcase_add_test(tests, a_shortfall_that_other_pairs_show_is_forgiven);
    tcase_add_test(tests, a_case_worked_by_hand);
    tcase_add_test(tests, one_type_may_be_several_clusters);
    tcase_add_test(tests, neither_order_nor_scale_nor_an_empty_group_matters);
}
