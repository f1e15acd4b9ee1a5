#include "graph/joins.h"

#include "graph/snn.h"
#include "support/points.h"
#include "support/suite.h"

#include <math.h>

enum { SIZE = 50, GROUPS = 4, CELLS = SIZE * GROUPS };

/* Cell i is in group i % GROUPS. It has an edge of weight[g][h] to its fellow i / GROUPS in each
 * other group h, and two of half that weight within its own. */
static cp_sparse linked_groups(const float weight[GROUPS][GROUPS])
{
    cp_sparse graph = cp_sparse_new(test_arena, CELLS, CELLS, CELLS * (GROUPS + 1L));
    for (int i = 0, at = 0; i < CELLS; graph.start[++i] = at)
        for (int h = 0; h < GROUPS; h++) {
            const int g = i % GROUPS;
            graph.index[at] = h == g ? (i + GROUPS) % CELLS : i - g + h;
            graph.value[at++] = h == g ? weight[g][g] / 2 : weight[g][h];
            if (h == g) {
                graph.index[at] = (i + CELLS - GROUPS) % CELLS;
                graph.value[at++] = weight[g][g] / 2;
            }
        }
    cp_sparse_tidy(&graph);
    return graph;
}

static cp_labels in_turn(int64_t cells, int groups)
{
    int32_t *code = CP_RAW(test_arena, int32_t, cells);
    for (int i = 0; i < cells; i++)
        code[i] = i % groups;
    return cp_labels_by_size(test_arena, code, cells);
}

static cp_cluster_tree join(cp_join_input input, cp_labels start)
{
    cp_join_options options = CP_JOIN_DEFAULTS;
    options.neighbours = 20;
    return cp_join_clusters(test_arena, &input, &start, &options);
}

START_TEST(mixing_is_as_worked_by_hand)
{
    const cp_sparse graph = linked_groups((const float[GROUPS][GROUPS]){
        {6, 0, 4, 0}, {0, 9, 0, 1}, {4, 0, 5.5, .5}, {0, 1, .5, 8.5}});
    const cp_cluster_tree tree = join((cp_join_input){.graph = &graph}, in_turn(CELLS, GROUPS));
    /* Each cell's edges weigh 10, and 2.5 k is 50. */
    ck_assert_double_eq_tol(tree.join[0].mixing, 0.4 * 50 / 100, 1e-9);
    ck_assert_double_eq_tol(tree.join[1].mixing, 0.1 * 50 / 100, 1e-9);
    ck_assert_double_eq_tol(tree.join[2].mixing, 0.025 * 100 / 150, 1e-9);
    ck_assert_double_eq_tol(tree.join[2].links, 25, 1e-9);
    ck_assert_int_eq(tree.clusters, 3);
    const int32_t expected[][GROUPS] = {{0, 0, 0, 0}, {0, 1, 0, 1}, {0, 1, 0, 2}, {0, 1, 2, 3}};
    for (int k = 1; k <= GROUPS + 1; k++) {
        const int32_t *want = expected[CP_MIN(k, GROUPS) - 1];
        ck_assert_mem_eq(cp_leaf_clusters(test_arena, &tree, k), want, sizeof *expected);
        ck_assert_mem_eq(cp_cut_tree(test_arena, &tree, k).code + GROUPS, want, sizeof *expected);
    }
}
END_TEST

START_TEST(groups_with_no_link_join_the_nearest_and_small_ones_join_first)
{
    const cp_sparse graph = cp_sparse_new(test_arena, CELLS, CELLS, 0);
    const cp_dense points = cp_dense_new(test_arena, CELLS, 1);
    const float place[] = {0, 10, 3, 11, 30};
    int32_t code[CELLS];
    for (int i = 0; i < CELLS; i++) {
        code[i] = i < CELLS - GROUPS ? i % GROUPS : GROUPS;
        points.value[i] = place[code[i]];
    }
    const cp_cluster_tree tree = join((cp_join_input){.graph = &graph, .points = &points},
                                      cp_labels_by_size(test_arena, code, CELLS));
    ck_assert_int_eq(tree.join[0].verdict, CP_TOO_FEW);
    ck_assert_int_eq(tree.clusters, 4);
    ck_assert_mem_eq(cp_leaf_clusters(test_arena, &tree, 2), ((int32_t[]){1, 0, 1, 0, 0}),
                     sizeof place);
}
END_TEST

START_TEST(depth_explains_only_a_gap_along_its_own_line)
{
    /* Within both groups x is the log of depth. The second is 3 deeper, and `aside` off in y. */
    const double aside = (double[]){0, 0.3, 0.5, 4}[_i];
    const cp_sparse graph = cp_sparse_new(test_arena, CELLS, CELLS, 0);
    const cp_dense points = cp_dense_new(test_arena, CELLS, 2);
    float depth[CELLS];
    for (int i = 0; i < CELLS; i++) {
        cp_row(&points, i)[0] = (float)(i % 2 * 3 + (i - i % 2) * 0.01);
        cp_row(&points, i)[1] = (float)(i % 2 * aside);
        depth[i] = expf(cp_row(&points, i)[0]);
    }
    const cp_cluster_tree tree = join((cp_join_input){&graph, &points, depth}, in_turn(CELLS, 2));
    ck_assert_double_eq_tol(tree.join[0].depth, 9 / (9 + aside * aside), 1e-5);
    /* Each group has 100 values of x, 0.02 apart. */
    ck_assert_double_eq_tol(tree.join[0].residual, aside * aside / (2 * 0.0004 * 9999 / 12), 1e-3);
    ck_assert_int_eq(tree.clusters, aside > 0.4 ? 2 : 1);
}
END_TEST

/* The mixing of two clusters, from the cells' own edges. */
static double plain_mixing(const cp_sparse *graph, const cp_labels *cut, int large, int small)
{
    double links = 0, volume = 0;
    for (int64_t i = 0; i < graph->rows; i++)
        for (int64_t e = graph->start[i]; cut->code[i] == small && e < graph->start[i + 1]; e++) {
            volume += graph->value[e];
            links += cut->code[graph->index[e]] == large ? graph->value[e] : 0;
        }
    return links / volume * (double)cut->size[small] / (double)(cut->size[small] + 50);
}

START_TEST(each_join_is_of_the_pair_that_mixes_most)
{
    enum { LEAVES = 9, COUNT = 900 };
    const cp_dense points = random_blobs(test_arena, COUNT, 4, 3, 1 + _i * 0.5);
    const cp_neighbours near = cp_knn(test_arena, &points, 19, CP_SEARCH_AUTO);
    const cp_sparse graph = cp_snn(test_arena, &near, CP_SNN_PRUNE);
    int32_t code[COUNT];
    for (int i = 0; i < COUNT; i++)
        code[i] = i % 3 * 3 + (i > 100 + i % 3 * 43) + (i > 350 + i % 3 * 71);
    const cp_cluster_tree tree =
        join((cp_join_input){.graph = &graph}, cp_labels_by_size(test_arena, code, COUNT));
    for (int j = 0; j < LEAVES - 1; j++) {
        const cp_labels cut = cp_cut_tree(test_arena, &tree, LEAVES - j);
        double most = 0, least = 0; /* they differ if two clusters are of one size */
        for (int large = 0; large < cut.levels; large++)
            for (int small = large + 1; small < cut.levels; small++) {
                const double one = plain_mixing(&graph, &cut, large, small);
                const double other = cut.size[large] == cut.size[small]
                                         ? plain_mixing(&graph, &cut, small, large)
                                         : one;
                most = fmax(most, fmax(one, other));
                least = fmax(least, fmin(one, other));
            }
        ck_assert_double_le(tree.join[j].mixing, most + 1e-9);
        ck_assert_double_ge(tree.join[j].mixing, least - 1e-9);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, mixing_is_as_worked_by_hand);
    tcase_add_test(tests, groups_with_no_link_join_the_nearest_and_small_ones_join_first);
    tcase_add_loop_test(tests, depth_explains_only_a_gap_along_its_own_line, 0, 4);
    tcase_add_loop_test(tests, each_join_is_of_the_pair_that_mixes_most, 0, 3);
}
