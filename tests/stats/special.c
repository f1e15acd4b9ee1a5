#include "stats/special.h"
#include "support/suite.h"

#include <math.h>

START_TEST(digamma_and_trigamma_equal_scipys)
{
    const double known[][3] = {{0.01, -100.56088545786868, 10001.621213528311},
                               {1, -0.5772156649015329, M_PI * M_PI / 6},
                               {7.5, 1.9467574842460866, 0.1426158966967038},
                               {300, 5.702114882064637, 0.0033388950617146773}};
    for (int i = 0; i < CP_LENGTH(known); i++) {
        ck_assert_double_eq_tol(cp_digamma(known[i][0]) / known[i][1], 1, 1e-12);
        ck_assert_double_eq_tol(cp_trigamma(known[i][0]) / known[i][2], 1, 1e-12);
    }
}
END_TEST

START_TEST(incomplete_functions_have_their_closed_forms)
{
    for (int step = 1; step < 20; step++) {
        const double x = step / 20.;
        ck_assert_double_eq_tol(cp_upper_gamma(2, 9 * x), (1 + 9 * x) * exp(-9 * x), 1e-14);
        ck_assert_double_eq_tol(cp_incomplete_beta(2, 2, x), x * x * (3 - 2 * x), 1e-14);
        ck_assert_double_eq_tol(cp_incomplete_beta(0.5, 0.5, x), asin(sqrt(x)) / M_PI_2, 1e-14);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, digamma_and_trigamma_equal_scipys);
    tcase_add_test(tests, incomplete_functions_have_their_closed_forms);
}
