#include "base/groups.h"
#include "support/suite.h"

#define LABELS(...)                                                                                \
    cp_labels_from_text(test_arena, (const char *[]){__VA_ARGS__}, 5, CP_NATURAL_ORDER)

START_TEST(crossing_orders_the_combinations_that_occur)
{
    const cp_labels factors[] = {LABELS("b", "a", "b", "", "a"), LABELS("x", "y", "x", "x", "x")};
    const cp_crossing got = cp_cross(test_arena, factors, 2);
    ck_assert_int_eq(got.groups, 3);
    ck_assert_mem_eq(got.code, ((int32_t[]){2, 1, 2, -1, 0}), 5 * sizeof(int32_t));
    ck_assert_int_eq(got.first[2], 0);
    ck_assert_int_eq(got.size[2], 2);
}
END_TEST

START_TEST(taking_items_drops_empty_levels)
{
    const cp_labels all = LABELS("c", "b", "a", "", "c");
    const cp_labels got = cp_labels_take(test_arena, &all, (int32_t[]){0, 2, 3, 4}, 4);
    ck_assert_int_eq(got.levels, 2);
    ck_assert_mem_eq(got.code, ((int32_t[]){1, 0, -1, 1}), 4 * sizeof(int32_t));
    ck_assert_str_eq(got.name[1], "c");
    ck_assert_int_eq(got.size[1], 2);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, crossing_orders_the_combinations_that_occur);
    tcase_add_test(tests, taking_items_drops_empty_levels);
}
