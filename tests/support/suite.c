#include "support/suite.h"

#include "base/log.h"

cp_arena *test_arena;

static void open_arena(void)
{
    test_arena = cp_arena_new(NULL);
}

static void free_arena(void)
{
    cp_arena_free(test_arena);
}

int main(int argc, char **argv)
{
    (void)argc;
    cp_log_start("test", true);
    TCase *tests = tcase_create("tests");
    tcase_add_checked_fixture(tests, open_arena, free_arena);
    tcase_set_timeout(tests, 300);
    add_tests(tests);

    Suite *suite = suite_create(argv[0]);
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    const int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed > 0;
}
