#include "draw/numerals.h"
#include "support/suite.h"

START_TEST(numbers_are_grouped_in_thousands)
{
    ck_assert_str_eq(cp_grouped(test_arena, 999, 0), "999");
    ck_assert_str_eq(cp_grouped(test_arena, -1234567.891, 2), "−1,234,567.89");
    ck_assert_str_eq(cp_grouped(test_arena, 0.12345, 5), "0.12345");
    ck_assert_str_eq(cp_grouped(test_arena, -0.001, 1), "0.0");
    ck_assert_str_eq(cp_counted(test_arena, 1, "batch"), "1 batch");
    ck_assert_str_eq(cp_counted(test_arena, 2000, "batch"), "2,000 batches");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, numbers_are_grouped_in_thousands);
}
