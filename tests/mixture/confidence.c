#include "mixture/confidence.h"
#include "mixture/planted.h"

START_TEST(pools_values_that_fall)
{
    double value[] = {1, 0, 2, 5, 4, 0, 6, 6};
    const double expected[] = {0.5, 0.5, 2, 3, 3, 3, 6, 6};
    cp_isotonic(test_arena, value, CP_LENGTH(value));
    for (int i = 0; i < CP_LENGTH(value); i++)
        ck_assert_double_eq_tol(value[i], expected[i], 1e-12);
}

START_TEST(is_the_chance_that_the_deciding_count_survives)
{
    /* Cluster 1 wins while a cell has a count of the second feature: half the cells have one, and
     * half have three. */
    enum { CELLS = 2000 };
    int(*counts)[2] = cp_alloc(test_arena, CELLS, sizeof *counts);
    int32_t *cluster = CP_NEW(test_arena, int32_t, CELLS);
    double *log_odds = CP_NEW(test_arena, double, CELLS);
    for (int j = 0; j < CELLS; j++) {
        log_odds[j] = counts[j][1] = j % 2 ? 3 : 1;
        cluster[j] = 1;
    }
    const cp_mixture_data data = by_hand((const int(*)[2])counts, CELLS, NULL);
    cp_mixture model = cp_mixture_new(test_arena, &data, 2, 0);
    model.source[0].alpha[model.width] = 0.01;
    model.log_weight[0] += 0.1;
    cp_mixture_refresh(&model);
    const cp_grouping grouping = {2, 2, (int32_t[]){0, 1}};
    const double *confidence = cp_confidence(test_arena, &data, &model, &grouping, cluster,
                                             log_odds, cp_random_seed(0, ""));
    ck_assert_double_eq_tol(confidence[1000], 0.5, 0.03);
    ck_assert_double_eq_tol(confidence[1001], 0.875, 0.03);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, pools_values_that_fall);
    tcase_add_test(tests, is_the_chance_that_the_deciding_count_survives);
}
