#include "linalg/kmeans.h"

#include "support/matrices.h"
#include "support/points.h"
#include "support/suite.h"

START_TEST(finds_the_blobs_and_their_means)
{
    const cp_dense points = random_blobs(test_arena, 1400, 10, 7, 10);
    const cp_kmeans_result found = cp_kmeans(test_arena, &points, 7, 50, cp_random_seed(0, ""));
    const cp_dense means = cp_dense_new(test_arena, 7, 10);
    int misplaced = 0;
    for (int64_t i = 0; i < points.rows; i++) {
        misplaced += found.nearest[i] != found.nearest[i % 7];
        for (int d = 0; d < 10; d++)
            cp_row(&means, found.nearest[i])[d] += cp_row(&points, i)[d] / 200;
    }
    ck_assert_int_eq(misplaced, 0);
    ck_assert_double_lt(largest_difference(&found.centres, &means), 1e-3);
}
END_TEST

START_TEST(the_nearest_centre_far_from_the_origin)
{
    const cp_dense points = random_blobs(test_arena, 1500, 5, 1, 300);
    const cp_dense centres = cp_row_range(&points, 0, 37);
    int32_t nearest[1500];
    cp_nearest_centre(&points, &centres, nearest);
    float regret = 0;
    for (int64_t i = 0; i < points.rows; i++)
        for (int c = 0; c < centres.rows; c++) {
            const float *point = cp_row(&points, i);
            regret = fmaxf(regret, cp_squared_distance(point, cp_row(&centres, nearest[i]), 5) -
                                       cp_squared_distance(point, cp_row(&centres, c), 5));
        }
    ck_assert_float_lt(regret, 2e-3);
}
END_TEST

START_TEST(fewer_distinct_points_than_centres)
{
    const cp_dense points = {6, 1, (float[]){1, 1, 1, 4, 4, 4}};
    const cp_kmeans_result found = cp_kmeans(test_arena, &points, 4, 10, cp_random_seed(0, ""));
    const cp_dense taken = cp_dense_take(test_arena, &found.centres, found.nearest, 6);
    ck_assert_double_eq(largest_difference(&taken, &points), 0);
}
END_TEST

START_TEST(a_sample_is_in_order_and_even)
{
    const cp_dense line = cp_dense_new(test_arena, 10000, 1);
    for (int i = 0; i < line.rows; i++)
        line.value[i] = (float)i;
    cp_random random = cp_random_seed(0, "");
    const cp_dense sample = cp_sample_rows(test_arena, &line, 1000, &random);
    int rises = 0;
    for (int i = 1; i < sample.rows; i++)
        rises += sample.value[i] > sample.value[i - 1];
    ck_assert_int_eq(rises, 999);
    ck_assert_float_eq_tol(sample.value[500], 5000, 600); /* four standard errors */
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, finds_the_blobs_and_their_means);
    tcase_add_test(tests, the_nearest_centre_far_from_the_origin);
    tcase_add_test(tests, fewer_distinct_points_than_centres);
    tcase_add_test(tests, a_sample_is_in_order_and_even);
}
