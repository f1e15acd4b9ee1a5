#include "compare/pseudobulk.h"
#include "support/suite.h"

enum { ROWS = 700, GROUPS = 4 };

/* A chunk for each row. Row r has r + 1 in column r % 2. */
static cp_status read_row(const cp_rows *self, int64_t number, cp_chunk *chunk)
{
    if (number == *(const int64_t *)self->state)
        return cp_fail("cut short");
    cp_chunk_reserve(chunk, 1, 1);
    chunk->first = number;
    chunk->x.rows = chunk->x.start[1] = 1;
    chunk->x.cols = 2;
    chunk->x.start[0] = 0;
    chunk->x.index[0] = (int32_t)(number % 2);
    chunk->x.value[0] = (float)(number + 1);
    return CP_OK;
}

/* Group 0 lies in the first rows alone, 1 and 2 take turns in the others, and 3 has none. */
START_TEST(groups_are_summed_across_lanes)
{
    int32_t code[ROWS];
    double expected[GROUPS][2] = {0}, **sums;
    for (int r = 0; r < ROWS; r++) {
        code[r] = r < 10 ? 0 : r % 3 ? r % 3 : -1;
        if (code[r] >= 0)
            expected[code[r]][r % 2] += r + 1;
    }
    int64_t unreadable = -1;
    const cp_rows rows = {ROWS, 2, ROWS, read_row, &unreadable};
    ck_assert_ok(cp_pseudobulk(test_arena, &rows, code, GROUPS, &sums));
    for (int g = 0; g < 3; g++)
        ck_assert_mem_eq(sums[g], expected[g], sizeof *expected);
    ck_assert_ptr_null(sums[3]);
    unreadable = ROWS / 2;
    ck_assert_int_eq(cp_pseudobulk(test_arena, &rows, code, GROUPS, &sums), CP_FAILED);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, groups_are_summed_across_lanes);
}
