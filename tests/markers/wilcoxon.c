#include "markers/wilcoxon.h"
#include "support/suite.h"

#include <math.h>

/* Feature 0 is -1, 0, 2 | 0, 2, 3, with one of the zeros stored; feature 1 is constant. So
 * U = 2 against a mean of 4.5, and two ties of two cut the variance from 5.25 to 4.95. */
START_TEST(negative_values_zeros_and_ties_are_ranked)
{
    const cp_sparse x = {7, 2, (int64_t[]){0, 2, 4, 6, 7, 9, 11, 12},
                         (int32_t[]){0, 1, 0, 1, 0, 1, 1, 0, 1, 0, 1, 0},
                         (float[]){-1, 5, 0, 5, 2, 5, 5, 2, 5, 3, 5, 9}};
    const cp_rows *rows = cp_rows_of(test_arena, &x);
    const int32_t group[] = {0, 0, 0, 1, 1, 1, -1};
    cp_group_sums sums;
    ck_assert_ok(cp_sum_groups(test_arena, rows, group, 2, CP_SIGNED_VALUES, &sums));
    for (int64_t budget = 1; budget <= 1000; budget *= 1000) {
        double *z;
        ck_assert_ok(cp_wilcoxon(test_arena, rows, group, &sums, budget, &z));
        ck_assert_double_eq_tol(z[0], -2 / sqrt(4.95), 1e-12);
        ck_assert_double_eq(z[2], -z[0]);
        ck_assert_double_eq(z[1], 0);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, negative_values_zeros_and_ties_are_ranked);
}
