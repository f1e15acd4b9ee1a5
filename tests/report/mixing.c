#include "report/mixing.h"
#include "support/suite.h"

/* Clusters 0 and 1 of batch 0 are matched to cluster 2 of batch 1. Cluster 3 has no match, and
 * cluster 4 no cell. */
static const int32_t batch[] = {0, 0, 0, 1, 1}, cluster[] = {0, 0, 1, 2, 3},
                     set[] = {0, 0, 0, 3, 0};
static int32_t neighbour[] = {1, 3, 0, 2, 3, 4, 0, 4, 0, 1};
static const cp_neighbours near = {5, 2, neighbour, NULL};
static const cp_cell_origins cells = {batch, cluster, set, 5};

START_TEST(mixing_is_that_counted_by_hand)
{
    const cp_cluster_mixing expected[] = {
        {2, 1 / 4.0, 1 / 3.0}, {1, 1, 1 / 3.0}, {1, 1 / 2.0, 1}, {1, 1, 0}, {0, 0, 0}};
    const cp_cluster_mixing *found = cp_mix_clusters(test_arena, &near, &cells);
    for (int c = 0; c < CP_LENGTH(expected); c++) {
        ck_assert_double_eq(found[c].cells, expected[c].cells);
        ck_assert_double_eq_tol(found[c].foreign, expected[c].foreign, 1e-12);
        ck_assert_double_eq_tol(found[c].ideal, expected[c].ideal, 1e-12);
    }
}
END_TEST

START_TEST(two_of_the_four_neighbours_within_a_batch_are_faithful)
{
    ck_assert_double_eq_tol(cp_faithful_share(&near, &cells), 2 / 4.0, 1e-12);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, mixing_is_that_counted_by_hand);
    tcase_add_test(tests, two_of_the_four_neighbours_within_a_batch_are_faithful);
}
