#include "mixture/rising.h"
#include "support/suite.h"

#include <math.h>

static const double BASES[] = {1e-9, 0.003, 0.5, 1, 3.7, 40, 2e3, 1e7};
static const int COUNTS[] = {0, 1, 2, 3, 4, 5, 6, 17, 300, 100000};

START_TEST(log_matches_libm)
{
    for (int step = -1800; step <= 1800; step++) {
        const double x = exp(0.37 * step);
        ck_assert_double_eq_tol(cp_log(x), log(x), 1e-12);
    }
}

START_TEST(matches_the_factors_one_by_one)
{
    for (int b = 0; b < CP_LENGTH(BASES); b++)
        for (int c = 0; c < CP_LENGTH(COUNTS); c++) {
            const double a = BASES[b];
            double value = 0, slope = 0, bend = 0;
            for (int t = 0; t < COUNTS[c]; t++) {
                value += log(a + t);
                slope += a / (a + t);
                bend += a * t / ((a + t) * (a + t));
            }
            const cp_rising_slopes found = cp_log_rising_slopes(a, COUNTS[c]);
            ck_assert_double_eq_tol(cp_log_rising(a, COUNTS[c]), value, 1e-7 + 1e-12 * fabs(value));
            ck_assert_double_eq_tol(found.slope, slope, 1e-7);
            ck_assert_double_eq_tol(found.bend, bend, 1e-7 + 0.01 * bend);
        }
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, log_matches_libm);
    tcase_add_test(tests, matches_the_factors_one_by_one);
}
