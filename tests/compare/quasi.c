#include "compare/quasi.h"
#include "base/random.h"
#include "support/suite.h"

#include <math.h>
#include <stdbool.h>

enum { FEATURES = 4000, SAMPLES = 6 };

/* With half a count added to each, the sides have 8 and 2. */
START_TEST(two_samples_give_a_ratio_and_no_p)
{
    const cp_design design = {
        2, 1, (int32_t[]){0, 1}, (int32_t[]){0, 0}, (double[]){100, 100}, 1, (double[]){-0.5, 0.5}};
    cp_effect *effects;
    ck_assert_ok(cp_quasi_test(test_arena, (double[]){7.5, 1.5, 0, 0}, 2, &design, &effects, NULL));
    ck_assert_double_eq_tol(effects[0].log2_fold_change, -2, 1e-6);
    ck_assert_double_eq_tol(effects[1].log2_fold_change, 0, 1e-6);
    ck_assert_double_nan(effects[0].p);
}
END_TEST

/* No effect, a dispersion of its own for each feature, and one side five times deeper. */
START_TEST(p_values_are_uniform_without_an_effect)
{
    const bool paired = _i;
    const cp_design design = {SAMPLES,
                              paired ? 3 : 1,
                              (int32_t[]){0, 0, 0, 1, 1, 1},
                              paired ? (int32_t[]){0, 1, 2, 0, 1, 2} : (int32_t[SAMPLES]){0},
                              (double[]){1, 2, 3, 15, 5, 10},
                              1,
                              (double[]){-0.5, -0.5, -0.5, 0.5, 0.5, 0.5}};
    cp_random random = cp_random_seed(0, "quasi");
    double *counts = CP_RAW(test_arena, double, (int64_t)FEATURES *SAMPLES);
    for (int f = 0; f < FEATURES; f++) {
        const double mean = exp(6 * cp_random_uniform(&random));
        const double shape = 4 * cp_random_gamma(&random, 5);
        for (int s = 0; s < SAMPLES; s++)
            counts[f * SAMPLES + s] = (double)cp_random_poisson(
                &random, mean * design.size[s] * cp_random_gamma(&random, shape) / shape);
    }
    cp_effect *effects;
    ck_assert_ok(cp_quasi_test(test_arena, counts, FEATURES, &design, &effects, NULL));
    double below_half = 0, below_5_percent = 0, found = 0;
    for (int f = 0; f < FEATURES; f++) {
        below_half += effects[f].p < 0.5;
        below_5_percent += effects[f].p < 0.05;
        found += effects[f].p < 0.05 / FEATURES;
    }
    ck_assert_double_eq_tol(below_half / FEATURES, 0.5, 0.03);
    ck_assert_double_eq_tol(below_5_percent / FEATURES, 0.05, 0.015);
    ck_assert_double_le(found, 1);
}
END_TEST

START_TEST(a_few_large_changes_do_not_move_the_sizes)
{
    double counts[100][2];
    for (int f = 0; f < 100; f++) {
        counts[f][0] = 50;
        counts[f][1] = f < 10 ? 550 : 50;
    }
    cp_design design = {.samples = 2, .size = (double[]){5000, 10000}};
    cp_balance_sizes(test_arena, (double *)counts, 100, &design);
    ck_assert_double_eq_tol(design.size[1] / design.size[0], 1, 1e-9);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, two_samples_give_a_ratio_and_no_p);
    tcase_add_loop_test(tests, p_values_are_uniform_without_an_effect, 0, 2);
    tcase_add_test(tests, a_few_large_changes_do_not_move_the_sizes);
}
