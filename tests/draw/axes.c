#include "draw/axes.h"
#include "support/suite.h"

#include <math.h>

static const char *tick_text(cp_scale_kind kind, double low, double high)
{
    const cp_ticks ticks =
        cp_scale_ticks(test_arena, &(cp_axis_scale){kind, NULL, low, high, NULL}, 5);
    const char *text = "";
    for (int i = 0; i < ticks.count; i++)
        text = cp_format(test_arena, "%s%s%s", text, i ? " " : "", ticks.label[i]);
    return text;
}

START_TEST(ticks_are_round_and_told_apart)
{
    ck_assert_str_eq(tick_text(CP_NUMBER_SCALE, 0, 100), "0 20 40 60 80 100");
    ck_assert_str_eq(tick_text(CP_NUMBER_SCALE, -0.31, 0.22), "−0.3 −0.2 −0.1 0 0.1 0.2");
    ck_assert_str_eq(tick_text(CP_NUMBER_SCALE, 1000000.5, 1000004.5),
                     "1,000,001 1,000,002 1,000,003 1,000,004");
    ck_assert_str_eq(tick_text(CP_NUMBER_SCALE, 0.9e-9, 2.9e-9), "1e-09 1.5e-09 2e-09 2.5e-09");
    ck_assert_str_eq(tick_text(CP_WHOLE_SCALE, 0.9, 2.1), "1 2");
    ck_assert_str_eq(tick_text(CP_LOG_AXIS, -2.2, 1.3), "0.01 0.1 1 10");
    ck_assert_str_eq(tick_text(CP_LOG_AXIS, log10(1.9), log10(6.1)), "2 3 4 5 6");
    ck_assert_str_eq(tick_text(CP_BARE_SCALE, 0, 1), "");
}
END_TEST

START_TEST(a_scale_has_room_even_for_one_value_or_none)
{
    const float values[] = {NAN, 3, INFINITY, 3};
    const cp_axis_scale one = cp_scale_over(CP_NUMBER_SCALE, NULL, cp_span_of(values, 4, 1));
    const cp_axis_scale none = cp_scale_over(CP_NUMBER_SCALE, NULL, cp_span_of(values, 2, 2));
    ck_assert(one.low == 2.5 && one.high == 3.5);
    ck_assert(isfinite(none.low) && none.low < none.high);
}
END_TEST

START_TEST(numbers_run_upwards_and_names_downwards)
{
    const char *const names[] = {"first", "second"};
    const cp_axis_scale numbers = {CP_NUMBER_SCALE, NULL, 0, 10, NULL};
    const cp_axes rising = {NULL, 100, 50, numbers, numbers};
    const cp_axes named = {NULL, 100, 50, numbers, cp_scale_of_names(NULL, names, 2)};
    ck_assert_double_eq_tol(cp_axes_at(&rising, 2, 2).x, 20, 1e-9);
    ck_assert_double_eq_tol(cp_axes_at(&rising, 2, 2).y, 40, 1e-9);
    ck_assert_double_eq_tol(cp_axes_at(&named, 0, 0).y, 12.5, 1e-9);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, ticks_are_round_and_told_apart);
    tcase_add_test(tests, a_scale_has_room_even_for_one_value_or_none);
    tcase_add_test(tests, numbers_run_upwards_and_names_downwards);
}
