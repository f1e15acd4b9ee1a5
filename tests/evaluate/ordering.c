#include "evaluate/ordering.h"
#include "support/suite.h"

#include <math.h>

/* Of six pairs, three agree, one disagrees, and one ties on each side. */
START_TEST(ties_and_missing_values_are_left_out)
{
    const cp_concordance got =
        cp_concord(test_arena, (double[]){1, 1, 2, 3, NAN}, (double[]){1, 2, 3, 2, 0}, 5);
    ck_assert_double_eq_tol(got.pos, 0.75, 1e-12);
    ck_assert_double_eq_tol(got.kendall, 0.4, 1e-12);
}
END_TEST

START_TEST(pairs_are_counted_past_32_bits)
{
    enum { CELLS = 100000 };
    double *rising = CP_RAW(test_arena, double, CELLS),
           *falling = CP_RAW(test_arena, double, CELLS);
    for (int i = 0; i < CELLS; i++) {
        rising[i] = i;
        falling[i] = i < CELLS - 1 ? -i : 1;
    }
    ck_assert_double_eq_tol(cp_concord(test_arena, rising, falling, CELLS).pos, 2. / CELLS, 1e-15);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, ties_and_missing_values_are_left_out);
    tcase_add_test(tests, pairs_are_counted_past_32_bits);
}
