#include "mixture/grouping.h"
#include "support/suite.h"

#include <math.h>

START_TEST(adds_up_scores_far_below_zero)
{
    const cp_grouping grouping = {4, 2, (int32_t[]){1, 0, 1, 0}};
    double joined[2];
    cp_join_scores(&grouping, (const double[]){-900, -INFINITY, -900 + log(2), -2}, joined);
    ck_assert_double_eq_tol(joined[0], -2, 1e-12);
    ck_assert_double_eq_tol(joined[1], -900 + log(3), 1e-12);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, adds_up_scores_far_below_zero);
}
