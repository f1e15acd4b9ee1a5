#include "draw/font.h"
#include "support/suite.h"

START_TEST(any_bytes_become_one_printable_line)
{
    ck_assert_str_eq(cp_printable(test_arena, "γδ T <b>&\"x"), "γδ T <b>&\"x");
    ck_assert_str_eq(cp_printable(test_arena, "a\tb\nc\x1b"), "a b c ");
    ck_assert_str_eq(cp_printable(test_arena, "na\xefve"), "na\uFFFDve");
    ck_assert_str_eq(cp_printable(test_arena, "a\u2028b\xef\xbf\xbf"), "a b ");
}
END_TEST

START_TEST(lines_break_between_words_or_else_inside_them)
{
    const cp_face face = {10, false};
    cp_font *font = cp_font_open(test_arena, CP_FONT_FAMILY);
    const double width = cp_font_width(font, face, "0000") + 1;
    const cp_words lines = cp_font_wrap(test_arena, font, face, "00 000 000000", width);
    const char *const expected[] = {"00", "000", "0000", "00"};
    ck_assert_int_eq(lines.count, 4);
    for (int i = 0; i < 4; i++)
        ck_assert_str_eq(lines.item[i], expected[i]);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, any_bytes_become_one_printable_line);
    tcase_add_test(tests, lines_break_between_words_or_else_inside_them);
}
