#include "trajectory/curve.h"

#include "support/points.h"
#include "support/suite.h"

#include <math.h>

static const cp_curve_options options = {.bandwidth = 0.05, .rounds = 10, .tolerance = 1e-3};

START_TEST(position_is_length_along_an_arc)
{
    /* A half circle of radius 30 with unit noise, from a guide of three points. */
    const cp_dense points = random_blobs(test_arena, 2000, 3, 1, 0);
    for (int i = 0; i < 2000; i++) {
        cp_row(&points, i)[0] += (float)(30 * cos(M_PI * i / 2000));
        cp_row(&points, i)[1] += (float)(30 * sin(M_PI * i / 2000));
    }
    float corners[] = {25, 10, 0, 0, 25, 0, -25, 10, 0};
    const cp_dense guide = {3, 3, corners};
    const double *position = cp_principal_curve(test_arena, &points, &guide, &options);
    double sum = 0, squares = 0;
    for (int i = 0; i < 2000; i++) {
        const double error = position[i] - 30 * M_PI * i / 2000;
        sum += error;
        squares += error * error;
    }
    ck_assert_double_lt(sqrt(squares / 2000 - pow(sum / 2000, 2)), 1.2);
}
END_TEST

START_TEST(points_on_a_line_keep_their_distances)
{
    float values[] = {0, 0, 3, 4, 6, 8, 60, 80, 63, 84}, ends[] = {3, 4, 60, 80};
    const double expected[] = {0, 5, 10, 100, 105};
    const cp_dense points = {5, 2, values}, guide = {2, 2, ends};
    const double *position = cp_principal_curve(test_arena, &points, &guide, &options);
    for (int i = 0; i < 5; i++)
        ck_assert_double_eq_tol(position[i], expected[i], 1e-3);
}
END_TEST

START_TEST(coinciding_points_are_all_at_the_start)
{
    const cp_dense points = cp_dense_new(test_arena, 4, 2), guide = cp_dense_new(test_arena, 2, 2);
    const double *position = cp_principal_curve(test_arena, &points, &guide, &options);
    for (int i = 0; i < 4; i++)
        ck_assert_double_eq(position[i], 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, position_is_length_along_an_arc);
    tcase_add_test(tests, points_on_a_line_keep_their_distances);
    tcase_add_test(tests, coinciding_points_are_all_at_the_start);
}
