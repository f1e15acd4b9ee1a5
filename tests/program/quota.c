#include "program/quota.h"

#include "support/files.h"
#include "support/suite.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

static const struct {
    const char *membership, *setup;
    int cpus;
} cases[] = {
    {"0::/a/b\n", "echo 250000 100000 > a/b/cpu.max", 3},
    {"0::/a/b\n", "echo max 100000 > a/b/cpu.max; echo 50000 100000 > a/cpu.max", 1},
    {"0::/a/b\n", "echo max 100000 > a/b/cpu.max", INT_MAX},
    {"0::/\n", "echo 400000 100000 > cpu.max", 4},
    {"5:cpuset:/a\n4:cpuacct,cpu:/job\n",
     "cd cpu/job; echo 200000 > cpu.cfs_quota_us; echo 100000 > cpu.cfs_period_us", 2},
    {"4:cpu:/job\n", "cd cpu/job; echo -1 > cpu.cfs_quota_us; echo 100000 > cpu.cfs_period_us",
     INT_MAX},
};

START_TEST(the_tightest_quota_above_a_process_rounds_up)
{
    char root[] = P_tmpdir "/cellpipe-quota-XXXXXX";
    ck_assert(mkdtemp(root) && !chdir(root));
    ck_assert(!system(cp_format(test_arena, "mkdir -p a/b cpu/job; %s", cases[_i].setup)));
    const char *lines = cases[_i].membership;
    const int cpus = cp_cpu_quota(test_file(test_arena, lines, strlen(lines)), root);
    ck_assert(!system(cp_format(test_arena, "rm -r %s", root)));
    ck_assert_int_eq(cpus, cases[_i].cpus);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_tightest_quota_above_a_process_rounds_up, 0, CP_LENGTH(cases));
}
