#include "compare/glm.h"
#include "support/suite.h"

#include <math.h>

enum { SAMPLES = 7 };

static const double age[SAMPLES] = {30, 45, 52, 38, 61, 47, 70};
static int32_t side[SAMPLES] = {0, 0, 1, 0, 1, 1, 1}, block[SAMPLES] = {0, 0, 0, 1, 1, 1, 1};
static double size[SAMPLES] = {1, 2, 1, 3, 1, 2, 1};

/* Age, age again in months, and the side. */
static cp_design reduced_design(void)
{
    cp_design d = {SAMPLES, 2, side, block, size, 3, CP_NEW(test_arena, double, 3L * SAMPLES)};
    for (int s = 0; s < SAMPLES; s++) {
        d.term[s] = age[s];
        d.term[SAMPLES + s] = 12 * age[s];
        d.term[2 * SAMPLES + s] = side[s];
    }
    ck_assert(cp_reduce_design(test_arena, &d));
    ck_assert_int_eq(d.terms, 2);
    return d;
}

START_TEST(counts_that_follow_the_model_give_its_coefficient)
{
    const cp_design d = reduced_design();
    double y[SAMPLES];
    for (int s = 0; s < SAMPLES; s++)
        y[s] = size[s] * exp(2 * block[s] + 0.05 * age[s] - 1.25 * side[s]);
    cp_glm model = cp_glm_new(test_arena, &d, 0.1);
    cp_glm_start(&model, y);
    ck_assert_double_gt(cp_glm_fit(&model, y, 1), 1);
    ck_assert_double_eq_tol(cp_glm_fit(&model, y, 2), 0, 1e-8);
    ck_assert_double_eq_tol(model.coefficient[1], -1.25, 1e-5);
    ck_assert_int_eq(cp_glm_degrees(&model), SAMPLES - 4);
}
END_TEST

/* The other side's four samples fit two levels and a slope. */
START_TEST(a_side_of_zeros_gives_no_degrees_of_freedom)
{
    const cp_design d = reduced_design();
    const double y[SAMPLES] = {0, 0, 20, 0, 35, 50, 31};
    cp_glm model = cp_glm_new(test_arena, &d, 0.1);
    cp_glm_start(&model, y);
    cp_glm_fit(&model, y, 2);
    ck_assert_int_eq(cp_glm_degrees(&model), 1);
}
END_TEST

/* The sides have 1, 3 and 6, 10: a difference of 6, and a pooled variance of 5. */
START_TEST(least_squares_gives_students_t)
{
    cp_design d = {.samples = 4,
                   .blocks = 1,
                   .block = (int32_t[4]){0},
                   .terms = 1,
                   .term = (double[]){0, 0, 1, 1}};
    ck_assert(cp_reduce_design(test_arena, &d));
    ck_assert_double_eq_tol(cp_least_squares_t(test_arena, &d, (double[]){1, 3, 6, 10}),
                            6 / sqrt(5), 1e-12);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, counts_that_follow_the_model_give_its_coefficient);
    tcase_add_test(tests, a_side_of_zeros_gives_no_degrees_of_freedom);
    tcase_add_test(tests, least_squares_gives_students_t);
}
