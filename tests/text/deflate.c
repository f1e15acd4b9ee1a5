#include "text/deflate.h"

#include "base/random.h"
#include "support/suite.h"

#include <stdio.h>

START_TEST(lines_of_a_matrix_pack_smaller_in_their_own_form)
{
    enum { CELLS = 40, ENTRIES = 1800, LONGEST_LINE = 16 };
    char *text = CP_RAW(test_arena, char, (int64_t)CELLS *ENTRIES *LONGEST_LINE), *end = text;
    cp_random random = cp_random_seed(1, "");
    for (int cell = 0; cell < CELLS; cell++)
        for (int e = 0, gene = 0; e < ENTRIES; e++) {
            gene += 1 + (int)cp_random_below(&random, 16);
            end += sprintf(end, "%d %d %d\n", gene, 5000 + cell, 1 + !cp_random_below(&random, 3));
        }
    const size_t size = (size_t)(end - text), room = cp_deflate_room(size);
    char *out = CP_RAW(test_arena, char, (int64_t)room);
    const size_t general = cp_deflate(CP_GZIP, text, size, out, room);
    const size_t lines = cp_deflate(CP_GZIP_LINES, text, size, out, room);
    ck_assert_uint_gt(lines, 0);
    ck_assert_uint_lt(lines, general * 9 / 10);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, lines_of_a_matrix_pack_smaller_in_their_own_form);
}
