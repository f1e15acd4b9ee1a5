#include "mixture/assign.h"
#include "mixture/planted.h"

enum { CELLS = 4, COMPONENTS = 3 };

static cp_fit fit_with(const double weight[COMPONENTS], const double posterior[CELLS][COMPONENTS])
{
    const cp_mixture_data data = by_hand((const int[CELLS][2]){{0}}, CELLS, NULL);
    const cp_fit fit = cp_fit_new(test_arena, &data, COMPONENTS, 0, 0.1);
    for (int k = 0; k < COMPONENTS; k++) {
        fit.model.log_weight[k] = log(weight[k]);
        for (int j = 0; j < CELLS; j++)
            fit.log_posterior[j * COMPONENTS + k] = log(posterior[j][k]);
    }
    return fit;
}

static const double POSTERIOR[CELLS][COMPONENTS] = {
    {1, 1e-200, 1e-200}, {0.4, 0.3, 0.3}, {0.1, 0.8, 0.1}, {0.08, 0.02, 0.9}};

START_TEST(adds_posteriors_and_numbers_clusters_by_size)
{
    const cp_fit fit = fit_with((const double[]){0.3, 0.4, 0.3}, POSTERIOR);
    const cp_grouping grouping = {COMPONENTS, 2, (int32_t[]){0, 1, 1}};
    const cp_assignment all = cp_assign_cells(test_arena, &fit, &grouping, 0.25);
    ck_assert_mem_eq(all.clusters.code, ((int32_t[]){1, 0, 0, 0}), CELLS * sizeof(int32_t));
    ck_assert_mem_eq(all.component, ((int32_t[]){0, 1, 1, 2}), CELLS * sizeof(int32_t));
    ck_assert_mem_eq(all.vague, ((bool[]){false, true, false, false}), CELLS * sizeof(bool));
    ck_assert_double_eq_tol(all.probability[1], 0.6, 1e-12);
    ck_assert_double_eq_tol(all.log_odds[0], -log(2e-200), 1e-9);
    ck_assert_float_eq_tol(cp_row(&all.all_log_odds, 2)[1], -logf(9), 1e-6f);
}

START_TEST(a_lone_cluster_has_finite_log_odds)
{
    const cp_fit fit = fit_with((const double[]){0.3, 0.4, 0.3}, POSTERIOR);
    const cp_grouping grouping = {COMPONENTS, 1, (int32_t[]){0, 0, 0}};
    const cp_assignment all = cp_assign_cells(test_arena, &fit, &grouping, 0.5);
    ck_assert_double_eq(all.log_odds[2], CP_SURE_LOG_ODDS);
    ck_assert(!all.vague[0]);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, adds_posteriors_and_numbers_clusters_by_size);
    tcase_add_test(tests, a_lone_cluster_has_finite_log_odds);
}
