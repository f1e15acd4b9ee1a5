#include "evaluate/silhouette.h"
#include "support/points.h"
#include "support/suite.h"

/* On a line: 0 and 4 form a group, and 5 is alone. The widths are 1/5, -3/4 and 0. */
START_TEST(widths_on_a_line)
{
    const cp_labels groups = cp_labels_by_size(test_arena, (int32_t[]){0, 0, 1}, 3);
    const cp_silhouettes got =
        cp_silhouette(test_arena, &(cp_dense){3, 1, (float[]){0, 4, 5}}, &groups, NULL, 0);
    ck_assert_double_eq_tol(got.mean, -0.55 / 3, 1e-12);
    ck_assert_double_eq_tol(got.mean_magnitude, 0.95 / 3, 1e-12);
    ck_assert_double_eq_tol(got.group_mean[0], -0.275, 1e-12);
    ck_assert_double_eq(got.group_mean[1], 0);
}
END_TEST

/* With so many groups, each has fewer scored than it holds. */
START_TEST(a_sample_of_many_groups_is_near_the_whole)
{
    enum { GROUPS = 40, POINTS = 600 * GROUPS };
    const cp_dense points = random_blobs(test_arena, POINTS, 2, GROUPS, 30);
    int32_t *code = CP_RAW(test_arena, int32_t, POINTS);
    for (int i = 0; i < POINTS; i++)
        code[i] = i % GROUPS;
    const cp_labels groups = cp_labels_by_size(test_arena, code, POINTS);
    const cp_random random = cp_random_seed(0, "");
    const double whole = cp_silhouette(test_arena, &points, &groups, NULL, 0).mean;
    const double sampled = cp_silhouette(test_arena, &points, &groups, &random, 20000).mean;
    ck_assert_double_gt(whole, 0.3);
    ck_assert(sampled != whole);
    ck_assert_double_eq_tol(sampled, whole, 0.003);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, widths_on_a_line);
    tcase_add_test(tests, a_sample_of_many_groups_is_near_the_whole);
}
