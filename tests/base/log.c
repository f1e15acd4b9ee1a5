#include "base/log.h"

#include "support/suite.h"

#include <pty.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

#define ERASE "\r\033[K"

/* What a stage that has worked for over a second writes to a terminal, or to a pipe. */
static const char *transcript(bool terminal, bool quiet)
{
    int end[2];
    struct termios raw = {0};
    cfmakeraw(&raw);
    ck_assert(!(terminal ? openpty(&end[0], &end[1], NULL, &raw, NULL) : pipe(end)));
    dup2(end[1], STDERR_FILENO);
    cp_log_start("pca", quiet);
    cp_note("read %s", "a\033[2J\nb");
    usleep(terminal && !quiet ? 1050000 : 0);
    cp_progress("working", 1, 4);
    cp_progress("working", 4, 4);
    cp_warn("done.");

    char *text = CP_NEW(test_arena, char, 256);
    for (size_t length = 0; !strstr(text, ".\n"); length++)
        ck_assert(length < 255 && read(end[0], text + length, 1) == 1);
    return text;
}

START_TEST(progress_is_drawn_on_a_terminal_and_then_erased)
{
    ck_assert_str_eq(transcript(true, false),
                     ERASE "pca: read a?[2J?b\n" ERASE "pca: working 25%" ERASE ERASE
                           "pca: warning: done.\n");
}
END_TEST

START_TEST(a_log_file_gets_plain_lines_and_quiet_only_warnings)
{
    ck_assert_str_eq(transcript(false, false), "pca: read a?[2J?b\npca: warning: done.\n");
    ck_assert_str_eq(transcript(true, true), ERASE "pca: warning: done.\n");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, progress_is_drawn_on_a_terminal_and_then_erased);
    tcase_add_test(tests, a_log_file_gets_plain_lines_and_quiet_only_warnings);
}
