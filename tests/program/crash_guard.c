#include "program/crash_guard.h"
#include "support/suite.h"

#include <signal.h>

START_TEST(a_crash_becomes_status_1)
{
    cp_crash_guard(test_arena, "expected");
    raise(SIGSEGV);
}
END_TEST

START_TEST(the_guard_ends_with_its_arena)
{
    signal(SIGABRT, SIG_DFL);
    cp_arena *arena = cp_arena_new(test_arena);
    cp_crash_guard(arena, "unexpected");
    cp_arena_free(arena);
    raise(SIGABRT);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_exit_test(tests, a_crash_becomes_status_1, 1);
    tcase_add_test_raise_signal(tests, the_guard_ends_with_its_arena, SIGABRT);
}
