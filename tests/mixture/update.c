#include "mixture/update.h"
#include "mixture/em.h"
#include "mixture/planted.h"

/* Overlapping types, and a start that knows nothing of them. */
static cp_fit poor_start(const planted *all)
{
    int32_t *component = CP_NEW(test_arena, int32_t, all->data.cells);
    for (int j = 0; j < all->data.cells; j++)
        component[j] = j / 7 % 3;
    return cp_fit_start(test_arena, &all->data, component, 3, 0.25, 0.1);
}

START_TEST(a_sure_step_raises_the_objective)
{
    const planted all = plant((planting){200, 3, _i, 30, 0.3, 0.3});
    cp_fit fit = poor_start(&all);
    for (int round = 0; round < 25; round++) {
        const double before = fit.objective;
        const cp_sufficient_stats stats =
            cp_accumulate_stats(test_arena, &all.data, &fit.model, fit.log_posterior);
        cp_fixed_point_step(&fit.model, &stats, fit.pseudocount);
        cp_expect(test_arena, &all.data, &fit);
        ck_assert_double_gt(fit.objective, before);
    }
}

static double loglik_with_effect(const planted *all, cp_fit *fit, double log_effect)
{
    fit->model.effect[5] = exp(log_effect);
    cp_expect(test_arena, &all->data, fit);
    return fit->loglik;
}

START_TEST(tallied_derivatives_match_differences)
{
    const planted all = plant((planting){20, 1, 2, 30, 0, 0.3});
    cp_fit fit = cp_fit_start(test_arena, &all.data, all.type, 1, 0.25, 0.1);
    const double h = 0.01, low = loglik_with_effect(&all, &fit, -h);
    const double high = loglik_with_effect(&all, &fit, h),
                 middle = loglik_with_effect(&all, &fit, 0);
    const cp_sufficient_stats stats =
        cp_accumulate_stats(test_arena, &all.data, &fit.model, fit.log_posterior);
    ck_assert_double_eq_tol(stats.slope[5], (high - low) / (2 * h), 0.002);
    ck_assert_double_eq_tol(stats.curvature[5], (2 * middle - high - low) / (h * h), 0.02);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_sure_step_raises_the_objective, 1, 3);
    tcase_add_test(tests, tallied_derivatives_match_differences);
}
