#include "evaluate/silhouette.h"
#include "support/suite.h"

/* On a line: 0 and 4 form a group, and 5 is alone. The widths are 1/5, -3/4 and 0. */
START_TEST(widths_on_a_line)
{
    const cp_labels groups = cp_labels_by_size(test_arena, (int32_t[]){0, 0, 1}, 3);
    const cp_silhouettes got =
        cp_silhouette(test_arena, &(cp_dense){3, 1, (float[]){0, 4, 5}}, &groups, NULL);
    ck_assert_double_eq_tol(got.mean, -0.55 / 3, 1e-12);
    ck_assert_double_eq_tol(got.mean_magnitude, 0.95 / 3, 1e-12);
    ck_assert_double_eq_tol(got.group_mean[0], -0.275, 1e-12);
    ck_assert_double_eq(got.group_mean[1], 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, widths_on_a_line);
}
