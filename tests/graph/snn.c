#include "graph/snn.h"

#include "graph/sets.h"
#include "support/points.h"
#include "support/suite.h"

#include <stdbool.h>

static int overlap(const cp_neighbours *near, int32_t a, int32_t b)
{
    int shared = 0;
    for (int i = -1; i < near->k; i++)
        for (int j = -1; j < near->k; j++)
            shared += (i < 0 ? a : near->index[a * near->k + i]) ==
                      (j < 0 ? b : near->index[b * near->k + j]);
    return shared;
}

START_TEST(equals_the_definition)
{
    /* At k = 8, one shared neighbour weighs exactly 1/15, and is kept. */
    static const struct {
        int count, size;
        double prune;
    } shape[] = {{300, 20, CP_SNN_PRUNE}, {9000, 8, CP_SNN_PRUNE}, {50, 5, 0}, {10, 10, 1}};
    const int n = shape[_i].count, size = shape[_i].size;
    const cp_dense points = random_blobs(test_arena, n, 6, 3, 2);
    const cp_neighbours near = cp_knn(test_arena, &points, size - 1, CP_SEARCH_AUTO);
    const cp_sparse graph = cp_snn(test_arena, &near, shape[_i].prune);
    for (int32_t a = 0; a < n; a += 1 + n / 100) {
        int64_t e = graph.start[a];
        for (int32_t b = 0; b < n; b++) {
            const double shared = overlap(&near, a, b), weight = shared / (2 * size - shared);
            if (a == b || shared == 0 || weight < shape[_i].prune)
                continue;
            ck_assert(graph.index[e] == b && graph.value[e] == (float)weight);
            e++;
        }
        ck_assert_int_eq(e, graph.start[a + 1]);
    }
}
END_TEST

START_TEST(coinciding_points_give_a_sparse_symmetric_graph)
{
    const cp_dense points = cp_dense_new(test_arena, 1000, 2);
    const cp_neighbours near = cp_knn(test_arena, &points, 19, CP_SEARCH_AUTO);
    const cp_sparse graph = cp_snn(test_arena, &near, CP_SNN_PRUNE);
    const cp_sparse mirror = cp_sparse_transpose(test_arena, &graph);
    ck_assert_int_eq(graph.start[1000], 19 * 999 + 981 * 19);
    ck_assert_mem_eq(graph.start, mirror.start, 1001 * sizeof(int64_t));
    ck_assert_mem_eq(graph.index, mirror.index, (size_t)graph.start[1000] * sizeof(int32_t));
}
END_TEST

static bool is_neighbour(const cp_neighbours *near, int32_t a, int32_t b)
{
    bool found = false;
    for (int j = 0; j < near->k; j++)
        found |= near->index[a * near->k + j] == b;
    return found;
}

START_TEST(small_components_get_back_the_edges_to_their_neighbours)
{
    const cp_dense points = random_blobs(test_arena, 400, 5, 1, 0);
    const cp_neighbours near = cp_knn(test_arena, &points, 5, CP_SEARCH_AUTO);
    cp_sparse graph = cp_snn(test_arena, &near, 0.4);
    int32_t *parent = cp_identity(test_arena, 400), size[400] = {0}, small_components = 0;
    for (int32_t a = 0; a < 400; a++)
        for (int64_t e = graph.start[a]; e < graph.start[a + 1]; e++)
            cp_sets_join(parent, a, graph.index[e]);
    for (int32_t a = 0; a < 400; a++)
        size[cp_set_of(parent, a)]++;

    const int64_t linked = cp_link_small_components(test_arena, &near, &graph);
    for (int32_t a = 0; a < 400; a++) {
        int64_t e = graph.start[a];
        small_components += size[cp_set_of(parent, a)] < 6;
        for (int32_t b = 0; b < 400; b++) {
            const double shared = overlap(&near, a, b), weight = shared / (12 - shared);
            const bool restored = (size[cp_set_of(parent, a)] < 6 && is_neighbour(&near, a, b)) ||
                                  (size[cp_set_of(parent, b)] < 6 && is_neighbour(&near, b, a));
            if (a != b && (weight >= 0.4 || restored))
                ck_assert(graph.index[e] == b && graph.value[e++] == (float)weight);
        }
        ck_assert_int_eq(e, graph.start[a + 1]);
    }
    ck_assert(small_components > 50 && small_components < 350);
    ck_assert_int_eq(linked, small_components);
}
END_TEST

START_TEST(one_point_has_no_edges)
{
    const cp_dense points = cp_dense_new(test_arena, 1, 2);
    const cp_neighbours near = cp_knn(test_arena, &points, 19, CP_SEARCH_AUTO);
    ck_assert_int_eq(cp_snn(test_arena, &near, CP_SNN_PRUNE).start[1], 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, equals_the_definition, 0, 4);
    tcase_add_test(tests, coinciding_points_give_a_sparse_symmetric_graph);
    tcase_add_test(tests, small_components_get_back_the_edges_to_their_neighbours);
    tcase_add_test(tests, one_point_has_no_edges);
}
