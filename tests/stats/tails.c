#include "stats/tails.h"
#include "support/suite.h"

#include <math.h>

START_TEST(tails_equal_scipys)
{
    const double pairs[][2] = {
        {cp_chi_squared_tail(3.84, 1), 0.05004352124870519},
        {cp_chi_squared_tail(0.5, 3), 0.9188914116546758},
        {cp_chi_squared_tail(40, 3), 1.065509033425585e-08},
        {cp_chi_squared_tail(900, 3), 8.851690237125443e-195},
        {cp_chi_squared_tail(9900, 9999), 0.7573102091154131},
        {cp_t_two_tails(1, 1), 0.5},
        {cp_t_two_tails(0.1, 4), 0.9251558409394532},
        {cp_t_two_tails(2.5, 6.3), 0.04466720498493288},
        {cp_t_two_tails(-30, 12), 1.1773181907018946e-12},
        {cp_t_two_tails(5, 1e5), 5.742701678641645e-07},
        {cp_t_two_tails(1.96, INFINITY), 0.04999579029644087},
        {cp_normal_two_tails(-30), 9.813427854295816e-198},
    };
    for (int i = 0; i < CP_LENGTH(pairs); i++)
        ck_assert_double_eq_tol(pairs[i][0] / pairs[i][1], 1, 1e-9);
}
END_TEST

START_TEST(extreme_statistics_give_0_and_1)
{
    ck_assert_double_eq(cp_chi_squared_tail(-1, 3), 1);
    ck_assert_double_eq(cp_chi_squared_tail(1e9, 3), 0);
    ck_assert_double_eq(cp_chi_squared_tail(INFINITY, 3), 0);
    ck_assert_double_eq(cp_t_two_tails(0, 3), 1);
    ck_assert_double_eq(cp_t_two_tails(INFINITY, 3), 0);
}
END_TEST

START_TEST(adjustment_is_monotone_and_skips_missing_values)
{
    const double *adjusted =
        cp_benjamini_hochberg(test_arena, (double[]){0.04, NAN, 0.01, 0.9, 0.03}, 5);
    ck_assert_double_eq_tol(adjusted[0], 0.16 / 3, 1e-15);
    ck_assert_double_nan(adjusted[1]);
    ck_assert_double_eq_tol(adjusted[2], 0.04, 1e-15);
    ck_assert_double_eq_tol(adjusted[3], 0.9, 1e-15);
    ck_assert_double_eq_tol(adjusted[4], 0.16 / 3, 1e-15);
}
END_TEST

START_TEST(a_normal_score_undoes_the_tails)
{
    const double z[] = {0, 0.01, 1.96, 8, 36};
    for (int i = 0; i < CP_LENGTH(z); i++)
        ck_assert_double_eq_tol(cp_normal_score(cp_normal_two_tails(z[i])), z[i], 1e-8);
    ck_assert_double_eq_tol(cp_normal_score(0), 37.07, 0.01);
}
END_TEST

/* Of the 120 draws of three from ten, 36 have two of the four marked, and 4 have three. */
START_TEST(a_hypergeometric_tail_counts_draws)
{
    ck_assert_double_eq_tol(cp_hypergeometric_tail(2, 3, 4, 10), 40.0 / 120, 1e-12);
    ck_assert_double_eq(cp_hypergeometric_tail(0, 3, 4, 10), 1);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_normal_score_undoes_the_tails);
    tcase_add_test(tests, a_hypergeometric_tail_counts_draws);
    tcase_add_test(tests, tails_equal_scipys);
    tcase_add_test(tests, extreme_statistics_give_0_and_1);
    tcase_add_test(tests, adjustment_is_monotone_and_skips_missing_values);
}
