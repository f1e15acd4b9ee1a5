#include "base/number.h"

#include "base/random.h"
#include "support/suite.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

START_TEST(printed_numbers_read_back_to_their_digits)
{
    cp_random random = cp_random_seed(0, "");
    char text[CP_NUMBER_SIZE];
    int faults = 0;
    for (int i = 0; i < 20000; i++) {
        const double x = cp_random_normal(&random) * pow(10, i % 61 - 30);
        cp_print_double(text, x);
        faults += !(fabs(strtod(text, NULL) / x - 1) < 6e-15);
        cp_print_float(text, (float)x);
        faults += !(fabs(strtod(text, NULL) / (float)x - 1) < 6e-8);
    }
    ck_assert_int_eq(faults, 0);
    ck_assert_int_eq(cp_print_float(text, 16777215), 8);
    ck_assert_str_eq(text, "16777215");
    cp_print_double(text, NAN);
    ck_assert_str_eq(text, "NA");
}
END_TEST

static bool prints_as_printf_does(float value)
{
    char text[CP_NUMBER_SIZE], wanted[CP_NUMBER_SIZE];
    /* Ours rounds a tie away from zero. */
    const int length = snprintf(wanted, sizeof wanted, "%.8g", value * (1 + 1e-15));
    return cp_print_float(text, value) == length && !strcmp(text, wanted);
}

START_TEST(floats_have_the_text_of_printf)
{
    cp_random random = cp_random_seed(1, "");
    int faults = 0;
    for (int i = 0; i < 20000; i++) {
        const float power = powf(10, (float)(i % 15 - 6));
        faults += !prints_as_printf_does((float)cp_random_normal(&random) * power);
        faults += !prints_as_printf_does((float)i / 64) + !prints_as_printf_does(power);
        faults += !prints_as_printf_does(nextafterf(power, 0));
    }
    ck_assert_int_eq(faults, 0);
}
END_TEST

START_TEST(only_a_whole_finite_decimal_is_a_number)
{
    static const char *const others[] = {"", " 1", "1 ", "1,5", "0x10", "nan", "inf", "1e999", "e"};
    double value;
    for (int i = 0; i < CP_LENGTH(others); i++)
        ck_assert_msg(!cp_parse_number(others[i], &value), "%s", others[i]);
    ck_assert(cp_parse_number("-.5E+1", &value) && value == -5);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, printed_numbers_read_back_to_their_digits);
    tcase_add_test(tests, floats_have_the_text_of_printf);
    tcase_add_test(tests, only_a_whole_finite_decimal_is_a_number);
}
