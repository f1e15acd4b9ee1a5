#include "base/arena.h"

#include "support/suite.h"

#include <stdlib.h>
#include <string.h>

static char released[8];

static void record(void *letter)
{
    strcat(released, letter);
}

START_TEST(a_parent_releases_all_newest_first)
{
    cp_arena *parent = cp_arena_new(NULL);
    cp_arena_defer(parent, record, "a");
    cp_arena *child = cp_arena_new(parent), *early = cp_arena_new(parent);
    cp_arena_defer(parent, record, "b");
    cp_arena_defer(child, record, "c");
    cp_arena_defer(early, record, "d");
    cp_arena_free(early);
    ck_assert_str_eq(released, "d");
    cp_arena_free(parent);
    ck_assert_str_eq(released, "dbca");
}
END_TEST

START_TEST(growing_keeps_the_contents_on_many_threads)
{
    int faults = 0;
#pragma omp parallel for num_threads(4) reduction(+ : faults)
    for (int list = 0; list < 40; list++) {
        int *item = NULL;
        int64_t capacity = 0;
        for (int i = 0; i < 3000; i++) {
            item = cp_reserve(test_arena, item, &capacity, i + 1, sizeof *item);
            int *zero = CP_NEW(test_arena, int, 1);
            item[i] = *zero + list * i;
            *zero = 1;
            cp_release(zero);
        }
        for (int i = 0; i < 3000; i++)
            faults += item[i] != list * i;
    }
    ck_assert_int_eq(faults, 0);
}
END_TEST

static void leave(void)
{
    _Exit(7);
}

START_TEST(an_impossible_size_goes_to_the_handler)
{
    cp_on_exhaustion(leave);
    CP_NEW(test_arena, double, _i ? -1 : (int64_t)1 << 61);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_parent_releases_all_newest_first);
    tcase_add_test(tests, growing_keeps_the_contents_on_many_threads);
    tcase_add_loop_exit_test(tests, an_impossible_size_goes_to_the_handler, 7, 0, 2);
}
