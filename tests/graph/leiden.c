#include "graph/leiden.h"

#include "graph/sets.h"
#include "graph/snn.h"
#include "support/points.h"
#include "support/suite.h"

#include <omp.h>

/* Cliques of five nodes, each tied to the next by one edge. */
static cp_sparse ring_of_cliques(int cliques)
{
    const int n = 5 * cliques;
    cp_sparse graph = cp_sparse_new(test_arena, n, n, 5L * n);
    int64_t at = 0;
    for (int a = 0; a < n; graph.start[++a] = at)
        for (int b = 0; b < n; b++)
            if (a != b && (a / 5 == b / 5 || (a + 1) % n == b || (b + 1) % n == a)) {
                graph.index[at] = b;
                graph.value[at++] = 1;
            }
    return graph;
}

static cp_sparse blob_graph(int count, int dims, int blobs, double spread)
{
    const cp_dense points = random_blobs(test_arena, count, dims, blobs, spread);
    const cp_neighbours near = cp_knn(test_arena, &points, 9, CP_SEARCH_AUTO);
    return cp_snn(test_arena, &near, CP_SNN_PRUNE);
}

static cp_labels run(const cp_sparse *graph, double resolution)
{
    return cp_leiden(test_arena, graph, resolution, CP_LEIDEN_ITERATIONS, cp_random_seed(0, "a"));
}

static int connected_parts(const cp_sparse *graph, const int32_t *code)
{
    int32_t *parent = cp_identity(test_arena, graph->rows);
    for (int32_t a = 0; a < graph->rows; a++)
        for (int64_t e = graph->start[a]; e < graph->start[a + 1]; e++)
            if (code[a] == code[graph->index[e]])
                cp_sets_join(parent, a, graph->index[e]);
    int parts = 0;
    for (int32_t a = 0; a < graph->rows; a++)
        parts += parent[a] == a;
    return parts;
}

START_TEST(finds_the_cliques_of_a_ring)
{
    const cp_sparse graph = ring_of_cliques(8);
    const cp_labels found = run(&graph, 1);
    for (int v = 0; v < 40; v++)
        ck_assert_int_eq(found.code[v], v / 5);
    /* Each clique holds 10 of its 11 edges, and an eighth of the weight. */
    ck_assert_double_eq_tol(cp_modularity(&graph, &found, 1), 10.0 / 11 - 1.0 / 8, 1e-12);
    ck_assert_double_eq_tol(cp_modularity(&graph, &found, 2), 10.0 / 11 - 2.0 / 8, 1e-12);
}
END_TEST

START_TEST(resolution_runs_from_one_community_to_single_nodes)
{
    const cp_sparse graph = ring_of_cliques(8);
    ck_assert_int_eq(run(&graph, 0).levels, 1);
    ck_assert_int_eq(run(&graph, 100).levels, 40);
}
END_TEST

START_TEST(nodes_without_edges_stand_alone)
{
    const cp_sparse graph = cp_sparse_new(test_arena, 3, 3, 0);
    const cp_labels found = run(&graph, 1);
    ck_assert_int_eq(found.levels, 3);
    ck_assert_double_eq(cp_modularity(&graph, &found, 1), 0);
}
END_TEST

START_TEST(communities_are_connected)
{
    const cp_sparse graph = blob_graph(2000, 8, 3, 1);
    for (int doubled = 0; doubled < 10; doubled++) {
        const cp_labels found = run(&graph, 0.1 * (1 << doubled));
        ck_assert_int_eq(connected_parts(&graph, found.code), found.levels);
    }
}
END_TEST

START_TEST(a_large_graph_gives_its_blobs_at_any_thread_count)
{
    const cp_sparse graph = blob_graph(24000, 6, 40, 20);
    omp_set_num_threads(1);
    const cp_labels found = run(&graph, 0.3), fine = run(&graph, 30);
    int astray = 0;
    for (int v = 0; v < 24000; v++)
        astray += found.code[v] != found.code[v % 40];
    ck_assert_int_eq(found.levels, 40);
    ck_assert_int_eq(astray, 0);
    ck_assert_int_eq(connected_parts(&graph, fine.code), fine.levels);
    omp_set_num_threads(3);
    const cp_labels again = run(&graph, 30);
    ck_assert_mem_eq(again.code, fine.code, 24000 * sizeof(int32_t));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, finds_the_cliques_of_a_ring);
    tcase_add_test(tests, resolution_runs_from_one_community_to_single_nodes);
    tcase_add_test(tests, nodes_without_edges_stand_alone);
    tcase_add_test(tests, communities_are_connected);
    tcase_add_test(tests, a_large_graph_gives_its_blobs_at_any_thread_count);
}
