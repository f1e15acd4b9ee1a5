#include "mixture/heldout.h"
#include "mixture/planted.h"

/* The mean top posterior, less the share of cells for which it is the true type. */
static double overconfidence(const planted *all, const cp_fit *fit)
{
    const int32_t *best = cp_fit_components(test_arena, fit);
    double excess = 0;
    for (int64_t j = 0; j < all->data.cells; j++)
        excess += exp(fit->log_posterior[j * fit->model.components + best[j]]) -
                  (best[j] == all->type[j]);
    return excess / (double)all->data.cells;
}

START_TEST(is_as_sure_as_it_is_right)
{
    const planted all = plant((planting){1200, 3, 1, 300, 0.14, 0.1});
    cp_fit fit = cp_fit_start(test_arena, &all.data, all.type, 3, 0.25, 0.1);
    for (int round = 0; round < 12; round++)
        cp_em_round(test_arena, &all.data, &fit);
    const double plain = overconfidence(&all, &fit);
    cp_settle(test_arena, &all.data, &fit, 4, 1);
    ck_assert_double_gt(plain, 0.05);
    ck_assert_double_eq_tol(overconfidence(&all, &fit), 0, 0.025);
}

START_TEST(recovers_sigma2)
{
    const double sigma2 = (const double[]){0.05, 0.8}[_i];
    const planted all = plant((planting){900, 2, 1, 60, 0.7, sigma2});
    cp_fit fit = cp_fit_start(test_arena, &all.data, all.type, 2, 0.25, 0.1);
    cp_settle(test_arena, &all.data, &fit, 4, 1);
    ck_assert_double_eq_tol(fit.model.sigma2 / sigma2, 1, 0.15);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, is_as_sure_as_it_is_right);
    tcase_add_loop_test(tests, recovers_sigma2, 0, 2);
}
