#include "clean/ambient_null.h"
#include "stats/special.h"
#include "support/suite.h"

#include <math.h>

/* Of 2,000 counts, 400 are of items seen once. Ten items could have been seen and were not. */
START_TEST(the_unseen_share_the_mass_of_those_seen_once)
{
    double count[600] = {0};
    bool possible[600];
    for (int i = 0; i < 600; i++) {
        count[i] = i < 400 ? 1 : i < 500 ? 2 : i < 550 ? 3 : i == 550 ? 1250 : 0;
        possible[i] = i < 561;
    }
    const double *share = cp_good_turing(test_arena, count, possible, 600);
    double sum = 0;
    for (int i = 0; i < 600; i++)
        sum += share[i];
    ck_assert_double_eq_tol(sum, 1, 1e-12);
    ck_assert_double_eq_tol(share[560], 400.0 / 2000 / 10, 1e-12);
    ck_assert_double_eq(share[561], 0);
    ck_assert(share[0] < 1.0 / 2000 && share[0] < share[400] && share[400] < share[500]);
}
END_TEST

START_TEST(alpha_is_recovered)
{
    enum { DROPLETS = 3000, GENES = 40 };
    const double alpha = 60;
    cp_random random = cp_random_seed(1, "");
    const cp_sparse x = cp_sparse_new(test_arena, DROPLETS, GENES, DROPLETS * GENES);
    double *total = CP_NEW(test_arena, double, DROPLETS);
    for (int64_t i = 0, e = 0; i < DROPLETS; x.start[++i] = e)
        for (int g = 0; g < GENES; g++, e++) {
            x.index[e] = g;
            x.value[e] = cp_random_poisson(&random, 0.6 * cp_random_gamma(&random, alpha / GENES));
            total[i] += x.value[e];
        }
    cp_ambient ambient;
    ck_assert_ok(cp_fit_ambient(test_arena, cp_rows_of(test_arena, &x), total, 100, &ambient));
    ck_assert_double_eq_tol(ambient.alpha, alpha, 3);
}
END_TEST

/* With three genes, every way to share out 30 molecules can be listed. */
START_TEST(the_null_has_the_exact_moments)
{
    enum { TOTAL = 30 };
    const cp_ambient ambient = {3, 1, (double[]){0.6, 0.3, 0.1}, 20};
    const double rest = cp_log_gamma(TOTAL + 1) + cp_log_gamma(20) - cp_log_gamma(20 + TOTAL);
    double moment[4] = {0};
    for (int a = 0; a <= TOTAL; a++)
        for (int b = 0; a + b <= TOTAL; b++) {
            const cp_sparse row = {1, 3, (int64_t[]){0, 3}, (int32_t[]){0, 1, 2},
                                   (float[]){a, b, TOTAL - a - b}};
            const double likelihood = cp_ambient_likelihood(&ambient, &row, 0);
            for (int k = 0; k < 4; k++)
                moment[k] += exp(likelihood + rest) * pow(likelihood, k);
        }
    ck_assert_double_eq_tol(moment[0], 1, 1e-9);
    const double mean = moment[1], variance = moment[2] - mean * mean;
    const double skewness = (moment[3] - mean * (3 * variance + mean * mean)) / pow(variance, 1.5);
    const cp_null_moments null =
        cp_simulate_empties(test_arena, &ambient, TOTAL, 100000, cp_random_seed(0, ""))[TOTAL];
    ck_assert_double_eq_tol(null.mean, mean, 0.015);
    ck_assert_double_eq_tol(null.deviation, sqrt(variance), 0.02);
    ck_assert_double_eq_tol(null.skewness, skewness, 0.15);
}
END_TEST

/* A skewness of -2 is that of a negated exponential. */
START_TEST(the_p_value_is_a_gamma_tail)
{
    const cp_null_moments null = {10, 2, -2};
    ck_assert_double_eq_tol(cp_null_p_value(&null, 2), exp(-5), 1e-9);
    ck_assert_double_eq(cp_null_p_value(&null, 13), 1);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_unseen_share_the_mass_of_those_seen_once);
    tcase_add_test(tests, alpha_is_recovered);
    tcase_add_test(tests, the_null_has_the_exact_moments);
    tcase_add_test(tests, the_p_value_is_a_gamma_tail);
}
