/* What every check suite shares. A suite defines add_tests; main is in suite.c. */
#ifndef CP_TESTS_SUITE_H
#define CP_TESTS_SUITE_H

#include "base/arena.h"
#include "base/status.h"

#include <check.h>

/* A fresh arena for each test. */
extern cp_arena *test_arena;

void add_tests(TCase *tests);

#define ck_assert_ok(call) ck_assert_msg((call) == CP_OK, "%s", cp_error())

#endif
