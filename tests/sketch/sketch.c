#include "sketch/sketch.h"
#include "support/suite.h"

static int64_t count_flags(const bool *flag, int64_t first, int64_t end)
{
    int64_t count = 0;
    for (int64_t i = first; i < end; i++)
        count += flag[i];
    return count;
}

static bool *sketch(const cp_dense *points, int64_t size, cp_random random)
{
    bool *keep = CP_NEW(test_arena, bool, points->rows);
    for (int64_t p = 0; p < points->rows; p++)
        keep[p] = true;
    cp_sketch(test_arena, points, size, random, keep);
    return keep;
}

/* Five clouds of 20 points beside one of 19,900. An even sample of 200 would hold one point of
 * the five together. */
START_TEST(rare_clouds_survive)
{
    enum { POINTS = 20000, AXES = 10, RARE = 20, CLOUDS = 5 };
    cp_random random = cp_random_seed(_i, "clouds");
    const cp_dense points = cp_dense_new(test_arena, POINTS, AXES);
    for (int p = 0; p < POINTS; p++)
        for (int d = 0; d < AXES; d++)
            cp_row(&points, p)[d] =
                (float)cp_random_normal(&random) + (d < CLOUDS && p / RARE == d ? 15.f : 0.f);
    const bool *keep = sketch(&points, 200, random);
    ck_assert_int_eq(count_flags(keep, 0, POINTS), 200);
    for (int64_t cloud = 0; cloud < CLOUDS; cloud++)
        ck_assert_int_ge(count_flags(keep, cloud * RARE, (cloud + 1) * RARE), 2);
}
END_TEST

/* Two stretches of one length, the second with a twentieth of the points. */
START_TEST(equal_extents_get_equal_shares)
{
    const cp_dense points = cp_dense_new(test_arena, 2100, 1);
    for (int p = 0; p < 2100; p++)
        points.value[p] = p < 2000 ? (float)p / 2000 : 1 + (float)(p - 2000) / 100;
    const bool *keep = sketch(&points, 40, cp_random_seed(0, "line"));
    ck_assert_int_ge(count_flags(keep, 0, 2000), 18);
    ck_assert_int_ge(count_flags(keep, 2000, 2100), 18);
}
END_TEST

START_TEST(coinciding_points_still_fill_the_sketch)
{
    const cp_dense points = cp_dense_new(test_arena, 50, 3);
    const cp_random random = cp_random_seed(0, "same");
    ck_assert_int_eq(count_flags(sketch(&points, 7, random), 0, 50), 7);
    ck_assert_int_eq(count_flags(sketch(&points, 80, random), 0, 50), 50);
    points.value[0] = 1;
    const bool *keep = sketch(&points, 7, random);
    ck_assert(keep[0]);
    ck_assert_int_eq(count_flags(keep, 0, 50), 7);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, rare_clouds_survive, 0, 3);
    tcase_add_test(tests, equal_extents_get_equal_shares);
    tcase_add_test(tests, coinciding_points_still_fill_the_sketch);
}
