#include "base/names.h"

#include "support/suite.h"

#include <stdio.h>

#define ck_assert_codes(found, ...)                                                                \
    ck_assert_mem_eq(found, ((int32_t[]){__VA_ARGS__}), sizeof((int32_t[]){__VA_ARGS__}))

START_TEST(an_index_numbers_by_arrival_and_keeps_copies)
{
    cp_index *index = cp_index_new(test_arena);
    char name[16];
    int faults = 0;
    for (int i = 0; i < 10000; i++) {
        snprintf(name, sizeof name, "gene%d", i % 5000);
        faults += cp_index_find(index, name) != (i < 5000 ? -1 : i - 5000);
        faults += cp_index_add(index, name) != i % 5000;
    }
    ck_assert_int_eq(faults, 0);
    ck_assert_str_eq(cp_index_names(index)->item[17], "gene17");
    ck_assert_str_eq(cp_words_summary(test_arena, cp_index_names(index), 2),
                     "gene0, gene1 and 4998 more");
}
END_TEST

START_TEST(repeats_get_endings_that_are_free)
{
    const char *name[] = {"X", "X", "X-1", "Y", "X", "X-1"};
    ck_assert_str_eq(cp_first_repeat(name, 6), "X");
    ck_assert_int_eq(cp_make_distinct(test_arena, name, 6), 3);
    ck_assert_str_eq(cp_words_summary(test_arena, &(cp_words){name, 6, 6}, 6),
                     "X, X-2, X-1, Y, X-3, X-1-1");
    ck_assert_ptr_null(cp_first_repeat(name, 6));
}
END_TEST

START_TEST(labels_in_either_order)
{
    const char *text[] = {"c10", "", "c2", "c10", "b"};
    const cp_labels natural = cp_labels_from_text(test_arena, text, 5, CP_NATURAL_ORDER);
    ck_assert_codes(natural.code, 2, -1, 1, 2, 0);
    ck_assert_str_eq(natural.name[1], "c2");
    ck_assert_int_eq(natural.size[2], 2);
    ck_assert_codes(cp_labels_from_text(test_arena, text, 5, CP_FIRST_SEEN).code, 0, -1, 1, 0, 2);
}
END_TEST

START_TEST(groups_by_size_then_by_first_item)
{
    const cp_labels labels = cp_labels_by_size(test_arena, (int32_t[]){9, 2, -1, 5, 5, 2, 5, 9}, 8);
    ck_assert_int_eq(labels.levels, 3);
    ck_assert_codes(labels.code, 1, 2, -1, 0, 0, 2, 0, 1);
    const cp_members members = cp_group_members(test_arena, labels.code, 8, 3);
    ck_assert_codes(members.item, 3, 4, 6, 0, 7, 1, 5);
    ck_assert_mem_eq(members.start, ((int64_t[]){0, 3, 5, 7}), 4 * sizeof(int64_t));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, an_index_numbers_by_arrival_and_keeps_copies);
    tcase_add_test(tests, repeats_get_endings_that_are_free);
    tcase_add_test(tests, labels_in_either_order);
    tcase_add_test(tests, groups_by_size_then_by_first_item);
}
