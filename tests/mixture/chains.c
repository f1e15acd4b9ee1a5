#include "mixture/chains.h"
#include "mixture/planted.h"

START_TEST(recovers_alpha_the_effects_and_sigma2)
{
    const planted all = plant((planting){600, 2, 1, 30, 0.7, 0.5});
    int32_t blurred[600];
    for (int j = 0; j < 600; j++)
        blurred[j] = j % 3 ? all.type[j] : j % 2;
    const cp_fit start = cp_fit_start(test_arena, &all.data, blurred, 2, 0.05, 0.1);
    cp_trace trace;
    const cp_fit fit =
        cp_run_chains(test_arena, &all.data, &start, 1, 500, 250, cp_random_seed(0, ""), &trace);

    ck_assert_double_lt(alpha_error(&fit.model, &all.truth, 0), 0.13);
    ck_assert_double_lt(alpha_error(&fit.model, &all.truth, 1), 0.1);
    ck_assert_double_lt(effect_error(&fit.model, &all.truth), 0.3);
    ck_assert_double_eq_tol(fit.model.sigma2, 0.5, 0.08);
    ck_assert_double_eq_tol(trace.run[0].accepted_alpha, 0.44, 0.06);
    ck_assert_double_eq_tol(trace.run[0].accepted_effect, 0.44, 0.06);
}

START_TEST(keeps_the_most_likely_chain)
{
    const planted all = plant((planting){120, 3, 1, 30, 1.5, 0.2});
    int32_t lumped[120];
    for (int j = 0; j < 120; j++)
        lumped[j] = all.type[j] ? 2 : j % 2;
    const cp_fit starts[] = {cp_fit_start(test_arena, &all.data, lumped, 3, 0.25, 0.1),
                             cp_fit_start(test_arena, &all.data, all.type, 3, 0.25, 0.1)};
    cp_trace trace;
    const cp_fit fit =
        cp_run_chains(test_arena, &all.data, starts, 2, 20, 10, cp_random_seed(0, ""), &trace);
    ck_assert_int_eq(trace.best, 1);
    ck_assert_mem_eq(cp_fit_components(test_arena, &fit), all.type, sizeof lumped);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, recovers_alpha_the_effects_and_sigma2);
    tcase_add_test(tests, keeps_the_most_likely_chain);
}
