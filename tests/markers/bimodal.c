#include "markers/bimodal.h"
#include "support/suite.h"

#include <math.h>

/* One feature in nine cells: four of group 0, four of group 1, and one that is left out. */
static cp_group_sums sums_of(const float value[9], cp_value_scale scale)
{
    cp_sparse x = cp_sparse_new(test_arena, 9, 1, 9);
    for (int r = 0; r < 9; r++) {
        x.index[x.start[r]] = 0;
        x.value[x.start[r]] = value[r];
        x.start[r + 1] = x.start[r] + (value[r] != 0);
    }
    const int32_t group[] = {0, 0, 0, 0, 1, 1, 1, 1, -1};
    cp_group_sums all;
    ck_assert_ok(cp_sum_groups(test_arena, cp_rows_of(test_arena, &x), group, 2, scale, &all));
    return all;
}

START_TEST(statistic_equals_one_from_scipys_densities)
{
    const cp_group_sums all = sums_of((float[]){2, 3, 2.5f, 0, 1, 0, 0, 0.5f, 9}, CP_LOG1P_VALUES);
    const cp_sums *own = cp_sums_of(&all, 0), rest = cp_sums_minus(all.total, own);
    const double statistic = cp_bimodal_statistic(own, &rest);
    ck_assert_double_eq_tol(statistic, 10.22052268371516, 1e-12);
    ck_assert_double_eq_tol(cp_bimodal_p(statistic), 0.016781689178392806, 1e-12);
    ck_assert_double_eq_tol(cp_log_fold_change(own, &rest, CP_LOG1P_VALUES), 1.8540442745, 1e-6);
    ck_assert_double_eq(cp_share_expressed(own), 0.75);
    ck_assert_double_eq(cp_share_expressed(&rest), 0.5);
}
END_TEST

START_TEST(signed_values_differ_by_their_means)
{
    const cp_group_sums all = sums_of((float[]){2, 3, -1, 0, -4, -2, 1, -3, 9}, CP_SIGNED_VALUES);
    const cp_sums *a = cp_sums_of(&all, 0), *b = cp_sums_of(&all, 1);
    ck_assert_double_eq(cp_log_fold_change(a, b, CP_SIGNED_VALUES), 3);
    ck_assert_double_eq(cp_share_expressed(b), 0.25);
}
END_TEST

START_TEST(tied_and_absent_values_stay_finite)
{
    const cp_group_sums all = sums_of((float[]){1, 1, 1, 1, 0, 0, 0, 0, 9}, CP_LOG1P_VALUES);
    const cp_sums *a = cp_sums_of(&all, 0), *b = cp_sums_of(&all, 1);
    ck_assert_double_eq_tol(cp_bimodal_statistic(a, b), 16 * log(2), 1e-3);
    ck_assert_double_eq_tol(cp_log_fold_change(a, b, CP_LOG1P_VALUES), 1, 1e-6);
    ck_assert_double_eq_tol(cp_bimodal_statistic(a, &(cp_sums){0}), 0, 1e-12);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, statistic_equals_one_from_scipys_densities);
    tcase_add_test(tests, signed_values_differ_by_their_means);
    tcase_add_test(tests, tied_and_absent_values_stay_finite);
}
