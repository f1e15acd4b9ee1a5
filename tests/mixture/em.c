#include "mixture/em.h"
#include "mixture/planted.h"

START_TEST(never_lowers_its_objective)
{
    const planted all = plant((planting){150, 3, _i, 30, 0.3, 0.3});
    int32_t component[150];
    for (int j = 0; j < 150; j++)
        component[j] = j / 7 % 5;
    cp_fit fit = cp_fit_start(test_arena, &all.data, component, 5, 0.25, 0.1);
    const double first = fit.objective;
    for (int round = 0; round < 80; round++) {
        const double before = fit.objective;
        cp_em_round(test_arena, &all.data, &fit);
        cp_expect(test_arena, &all.data, &fit);
        ck_assert_double_ge(fit.objective, before);
    }
    ck_assert_double_gt(fit.objective, first + 100);
}

START_TEST(recovers_alpha_and_the_factors)
{
    const planted all = plant((planting){900, 3, _i, 40, 0.7, 0.3});
    cp_fit fit = cp_fit_start(test_arena, &all.data, all.type, 3, 0.3, 0.1);
    for (int round = 0; round < 10; round++)
        cp_em_round(test_arena, &all.data, &fit);
    ck_assert_double_lt(alpha_error(&fit.model, &all.truth, 0), 0.13);
    ck_assert_double_lt(alpha_error(&fit.model, &all.truth, 1), 0.08);
    ck_assert_double_lt(effect_error(&fit.model, &all.truth), 0.27);
}

START_TEST(without_sigma2_every_effect_stays_one)
{
    const planted all = plant((planting){60, 2, 1, 20, 0.7, 0.3});
    cp_fit fit = cp_fit_start(test_arena, &all.data, all.type, 2, 0, 0.1);
    ck_assert_double_gt(cp_em_round(test_arena, &all.data, &fit), 0);
    for (int j = 0; j < 60; j++)
        ck_assert_double_eq(fit.model.effect[j], 1);
}

START_TEST(survives_an_empty_component_and_an_empty_cell)
{
    const cp_mixture_data data = by_hand((const int[][2]){{9, 1}, {0, 0}, {1000000, 3}}, 3, NULL);
    cp_fit fit = cp_fit_start(test_arena, &data, (const int32_t[]){0, 0, 2}, 3, 0.25, 0.1);
    for (int round = 0; round < 50; round++)
        cp_em_round(test_arena, &data, &fit);
    ck_assert_double_finite(fit.objective);
    for (int i = 0; i < 9; i++)
        ck_assert_double_finite(fit.log_posterior[i]);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, never_lowers_its_objective, 1, 3);
    tcase_add_loop_test(tests, recovers_alpha_and_the_factors, 1, 3);
    tcase_add_test(tests, without_sigma2_every_effect_stays_one);
    tcase_add_test(tests, survives_an_empty_component_and_an_empty_cell);
}
