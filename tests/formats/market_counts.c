#include "formats/market_counts.h"
#include "base/random.h"
#include "support/suite.h"

#include <stdio.h>
#include <string.h>

enum { LINES = 3000 };

static const cp_market header = {.rows = 9999999, .cols = 5000000};

static cp_triples scan(char *text, const char **stop)
{
    cp_triples found = {0};
    cp_triples_reserve(test_arena, &found, LINES);
    *stop = cp_scan_market_counts(&header, text, text + strlen(text), &found);
    return found;
}

START_TEST(numbers_of_every_length_are_read)
{
    cp_random random = cp_random_seed(1, "counts");
    char *text = CP_RAW(test_arena, char, 24 * LINES + 1), *end = text;
    int number[3 * LINES];
    for (int i = 0; i < 3 * LINES; i++) {
        const int bound = i < LINES ? 9 : 5000000 >> cp_random_below(&random, 22);
        number[i] = (i % 3 < 2) + (int)cp_random_below(&random, bound);
        end += sprintf(end, "%d%c", number[i], i % 3 < 2 ? ' ' : '\n');
    }
    const char *stop;
    const cp_triples found = scan(text, &stop);
    ck_assert_ptr_eq(stop, end);
    ck_assert_int_eq(found.count, LINES);
    for (int i = 0; i < LINES; i++)
        ck_assert(found.cell[i] == number[3 * i] - 1 && found.feature[i] == number[3 * i + 1] - 1 &&
                  found.value[i] == (float)number[3 * i + 2]);
}

START_TEST(no_other_line_is_taken)
{
    static const char *const lines[] = {"0 1 1",
                                        "1 0 1",
                                        "1 5000001 1",
                                        "1 1 10000000",
                                        "11111111 1 1",
                                        "1 1 ",
                                        " 1 1",
                                        "1  1",
                                        "1 1 1 1 1 1",
                                        "1 1\n1",
                                        "1\n1 1",
                                        "1\t1\t1",
                                        "1 1.5",
                                        "1 1 1.5\n1 1",
                                        "1 1 -1\n1 1",
                                        "1 1:1",
                                        "1 1/1",
                                        "1 1\xb1"
                                        "1",
                                        "\n\n",
                                        "1 1",
                                        "1 1 100000001"};
    for (int i = 0; i < CP_LENGTH(lines); i++) {
        char *text = cp_format(test_arena, "%s\n", lines[i]);
        const char *stop;
        ck_assert_msg(scan(text, &stop).count == 0 && stop == text, "%s", lines[i]);
    }
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, numbers_of_every_length_are_read);
    tcase_add_test(tests, no_other_line_is_taken);
}
