#include "mixture/join.h"
#include "support/suite.h"

#include <math.h>

/* Cells on a line: a band of 200 that components 0 and 1 share, and islands of 20 (component 2)
 * and 100 (component 4). Component 3 is empty. */
static cp_joins join_line(double slack, double variance)
{
    const cp_dense points = cp_dense_new(test_arena, 320, 1);
    int32_t component[320];
    for (int j = 0; j < 320; j++) {
        component[j] = j < 200 ? j / 100 : j < 220 ? 2 : 4;
        points.value[j] = (float)(j < 200 ? j : j < 220 ? j + 800 : 1110 + (j - 270) / 100.0);
    }
    const cp_neighbours near = cp_knn(test_arena, &points, 10, CP_SEARCH_EXACT);
    return cp_join_components(test_arena, component, 5, &points, &near, slack, variance);
}

START_TEST(joins_the_band_before_the_islands)
{
    const cp_joins joins = join_line(0.001, 1e6);
    ck_assert_int_eq(joins.steps, 4);
    ck_assert_mem_eq(joins.grouping[1].cluster, ((int32_t[]){0, 0, 1, -1, 2}), 5 * sizeof(int32_t));
    /* The halves of the band are 100 apart, and 2 (1 + 2 + 3 + 4 + 5) of 3,200 links cross. */
    ck_assert_double_eq_tol(joins.cost[1], 1e4 * 50 / 320 / (30. / 3200 + 0.001), 1);
}

START_TEST(stops_at_a_tenth_of_the_second_dearest_join)
{
    const cp_joins joins = {.steps = 7, .cost = (double[]){0, 1, 4, 6, 3, 900, 50}};
    ck_assert_double_eq_tol(cp_join_limit(&joins, 2), 5, 1e-12);
    ck_assert_int_eq(cp_step_within(&joins, 5), 2);
}

START_TEST(joins_all_if_every_cut_is_through_noise)
{
    const cp_joins joins = {.steps = 4, .cost = (double[]){0, 0.2, 0.3, 0.7}};
    ck_assert_int_eq(cp_step_within(&joins, cp_join_limit(&joins, 2)), 3);
}

START_TEST(much_slack_gives_wards_rule)
{
    const cp_joins joins = join_line(1000, 1e6);
    ck_assert_mem_eq(joins.grouping[1].cluster, ((int32_t[]){0, 1, 2, -1, 2}), 5 * sizeof(int32_t));
}

START_TEST(gives_up_a_small_cluster_once_every_join_is_dear)
{
    const cp_joins joins = join_line(0.001, 1);
    ck_assert_mem_eq(joins.grouping[1].cluster, ((int32_t[]){0, 1, 2, -1, 2}), 5 * sizeof(int32_t));
}

START_TEST(adds_up_scores_but_for_dissolved_ones)
{
    const cp_grouping grouping = {4, 2, (int32_t[]){1, 0, 1, 0}, (double[]){0, -INFINITY, 0, 1}};
    double joined[2];
    cp_join_scores(&grouping, (const double[]){-900, 5, -900 + log(2), -3}, joined);
    ck_assert_double_eq_tol(joined[0], -2, 1e-12);
    ck_assert_double_eq_tol(joined[1], -900 + log(3), 1e-12);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, joins_the_band_before_the_islands);
    tcase_add_test(tests, stops_at_a_tenth_of_the_second_dearest_join);
    tcase_add_test(tests, joins_all_if_every_cut_is_through_noise);
    tcase_add_test(tests, much_slack_gives_wards_rule);
    tcase_add_test(tests, gives_up_a_small_cluster_once_every_join_is_dear);
    tcase_add_test(tests, adds_up_scores_but_for_dissolved_ones);
}
