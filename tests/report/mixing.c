#include "report/mixing.h"
#include "support/suite.h"

#include <math.h>

/* Cells 0 to 3 form one set, with three cells of batch 0. Cell 4 has no match. */
static const int32_t batch[] = {0, 0, 0, 1, 1}, cluster[] = {0, 0, 1, 2, 3};
static int32_t neighbour[] = {1, 3, 0, 2, 3, 4, 0, 4, 0, 1};
static const cp_neighbours near = {5, 2, neighbour, NULL};

START_TEST(shares_are_those_counted_by_hand)
{
    const int32_t set[] = {0, 0, 0, 0, -1};
    const cp_neighbour_shares shares =
        cp_share_neighbours(test_arena, &near, &(cp_cell_origins){batch, cluster, set});
    ck_assert_double_eq_tol(shares.foreign, (1 + 0 + 2 + 1) / 8.0, 1e-12);
    ck_assert_double_eq_tol(shares.ideal, (3 * (1 / 3.0) + 1) / 4, 1e-12);
    ck_assert_double_eq_tol(shares.faithful, 2 / 4.0, 1e-12);
}
END_TEST

START_TEST(mixing_is_undefined_without_matches)
{
    const int32_t set[] = {-1, -1, -1, -1, -1};
    const cp_neighbour_shares shares =
        cp_share_neighbours(test_arena, &near, &(cp_cell_origins){batch, cluster, set});
    ck_assert(isnan(shares.foreign) && isnan(shares.ideal));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, shares_are_those_counted_by_hand);
    tcase_add_test(tests, mixing_is_undefined_without_matches);
}
