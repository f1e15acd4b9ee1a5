#include "clean/thin.h"
#include "support/suite.h"

#include <math.h>

enum { ENTRIES = 20000 };

/* A cell's chance shows in the mean, and must be a whole number of eighths. */
START_TEST(samples_have_the_moments_of_the_binomial)
{
    static const float molecules[] = {1, 5, 32, 33, 4000};
    const double n = molecules[_i];
    float *count = CP_RAW(test_arena, float, ENTRIES), *kept = CP_RAW(test_arena, float, ENTRIES);
    for (int e = 0; e < ENTRIES; e++)
        count[e] = molecules[_i];
    cp_random random = cp_random_seed(0, "thin");
    const cp_thinner *thinner = cp_thinner_new(test_arena, ENTRIES, cp_random_fork(&random, 0));
    int seen = 0;
    for (int cell = 0; cell < 30; cell++) {
        cp_thin(thinner, &random, count, ENTRIES, kept);
        double mean = 0, squares = 0;
        for (int e = 0; e < ENTRIES; e++)
            mean += kept[e] / (double)ENTRIES;
        for (int e = 0; e < ENTRIES; e++)
            squares += pow(kept[e] - mean, 2) / ENTRIES;
        const double eighths = round(8 * mean / n), p = eighths / 8, variance = n * p * (1 - p);
        ck_assert_double_eq_tol(mean, n * p, 0.05 * sqrt(variance) + 1e-6);
        ck_assert_double_eq_tol(squares, variance, 0.06 * variance + 1e-6);
        seen |= 1 << (int)eighths;
    }
    ck_assert_int_eq(seen, 0x1f0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, samples_have_the_moments_of_the_binomial, 0, 5);
}
