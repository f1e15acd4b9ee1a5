#include "graph/cluster.h"

#include "graph/snn.h"
#include "support/points.h"
#include "support/suite.h"

static cp_clustering cluster(const cp_dense *points, int doublings)
{
    const cp_neighbours near = cp_knn(test_arena, points, 19, CP_SEARCH_AUTO);
    const cp_sparse graph = cp_snn(test_arena, &near, CP_SNN_PRUNE);
    cp_cluster_options options = CP_CLUSTER_DEFAULTS;
    options.doublings = doublings;
    cp_clustering found;
    ck_assert_ok(cp_cluster(test_arena, &graph, &options, cp_random_seed(0, "a"), &found));
    return found;
}

START_TEST(two_blobs_are_cut_finer_unless_doubling_is_off)
{
    const cp_dense points = random_blobs(test_arena, 300, 20, 2, 5);
    ck_assert_int_eq(cluster(&points, 0).consensus.clusters.levels, 2);
    const cp_clustering finer = cluster(&points, 2);
    ck_assert_int_ge(finer.consensus.clusters.levels, 3);
    ck_assert_double_ge(finer.resolution[4], 1);
}
END_TEST

START_TEST(a_graph_without_structure_stays_whole)
{
    const cp_dense few = random_blobs(test_arena, 10, 5, 1, 0);
    const cp_dense alike = cp_dense_new(test_arena, 3000, 5);
    ck_assert_int_eq(cluster(&few, 2).consensus.clusters.levels, 1);
    ck_assert_int_eq(cluster(&alike, 2).consensus.clusters.levels, 1);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, two_blobs_are_cut_finer_unless_doubling_is_off);
    tcase_add_test(tests, a_graph_without_structure_stays_whole);
}
