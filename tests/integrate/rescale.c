#include "integrate/rescale.h"

#include "support/matrices.h"
#include "support/points.h"
#include "support/suite.h"

/* The points lie 0, 3, 3, 4 and 4 from their mean once weighted, so the radius is 3. */
START_TEST(a_case_worked_by_hand)
{
    cp_dense points = {5, 2, (float[]){1, 1, 4, 1, -2, 1, 1, 9, 1, -7}};
    const cp_rescale rescale = cp_fit_rescale(test_arena, &points, (double[]){1, 0.25}, 1);
    cp_apply_rescale(&rescale, &points);
    const float near = 3 / sqrtf(2), far = 2.4f;
    const cp_dense expected = {5, 2, (float[]){0, 0, near, 0, -near, 0, 0, far, 0, -far}};
    ck_assert_double_lt(largest_difference(&points, &expected), 1e-6);
}
END_TEST

START_TEST(undoing_gives_the_points_back)
{
    const cp_dense original = random_blobs(test_arena, 500, 3, 4, 5);
    cp_dense points = random_blobs(test_arena, 500, 3, 4, 5);
    const cp_rescale rescale =
        cp_fit_rescale(test_arena, &points, (double[]){1, 0.5, 0.02}, 1.4 * _i);
    cp_apply_rescale(&rescale, &points);
    ck_assert_double_gt(largest_difference(&points, &original), 1);
    cp_undo_rescale(&rescale, &points);
    ck_assert_double_lt(largest_difference(&points, &original), 1e-4);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_case_worked_by_hand);
    tcase_add_loop_test(tests, undoing_gives_the_points_back, 0, 2);
}
