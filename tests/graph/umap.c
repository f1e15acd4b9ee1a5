#include "graph/umap.h"

#include "graph/fuzzy.h"
#include "support/points.h"
#include "support/suite.h"

#include <math.h>
#include <omp.h>

static cp_dense lay_out(const cp_dense *points, const cp_umap_options *options)
{
    const cp_neighbours near = cp_knn(test_arena, points, 14, CP_SEARCH_AUTO);
    const cp_sparse graph = cp_fuzzy_graph(test_arena, &near);
    cp_dense layout;
    ck_assert_ok(
        cp_umap_begin(test_arena, points, &graph, options, cp_random_seed(0, "a"), &layout));
    cp_umap_descend(test_arena, &graph, options, cp_random_seed(0, "b"), &layout);
    return layout;
}

START_TEST(the_curve_is_that_of_umap_learn)
{
    /* umap.umap_.find_ab_params(spread, min_dist) */
    static const double known[][4] = {{1, 0.1, 1.576943, 0.895061},
                                      {1, 0, 1.932808, 0.790495},
                                      {1, 1, 0.114976, 1.929237},
                                      {2, 0.5, 0.258879, 1.057500}};
    const cp_umap_curve curve = cp_umap_fit_curve(known[_i][1], known[_i][0]);
    ck_assert_double_eq_tol(curve.a, known[_i][2], 1e-4);
    ck_assert_double_eq_tol(curve.b, known[_i][3], 1e-4);
}
END_TEST

START_TEST(blobs_stay_apart)
{
    const cp_dense points = random_blobs(test_arena, 600, 20, 6, 3);
    cp_umap_options options = CP_UMAP_DEFAULTS;
    options.dims = _i == 1 ? 3 : 2;
    options.start = _i == 2 ? CP_START_RANDOM : CP_START_PCA;
    const cp_dense layout = lay_out(&points, &options);
    const cp_neighbours near = cp_knn(test_arena, &layout, 10, CP_SEARCH_AUTO);
    int astray = 0;
    for (int i = 0; i < 6000; i++)
        astray += near.index[i] % 6 != i / 10 % 6;
    ck_assert_int_eq(astray, 0);
}
END_TEST

START_TEST(threads_do_not_change_the_layout)
{
    const cp_dense points = random_blobs(test_arena, 5000, 5, 4, 2);
    cp_umap_options options = CP_UMAP_DEFAULTS;
    options.epochs = 15;
    omp_set_num_threads(1);
    const cp_dense one = lay_out(&points, &options);
    omp_set_num_threads(3);
    const cp_dense three = lay_out(&points, &options);
    ck_assert_mem_eq(one.value, three.value, 10000 * sizeof(float));
}
END_TEST

START_TEST(degenerate_points_give_a_finite_layout)
{
    static const int count[] = {1, 2, 3, 100};
    const cp_dense points = cp_dense_new(test_arena, count[_i], 1);
    const cp_umap_options options = CP_UMAP_DEFAULTS;
    const cp_dense layout = lay_out(&points, &options);
    for (int i = 0; i < 2 * count[_i]; i++)
        ck_assert_float_lt(fabsf(layout.value[i]), 1000);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_curve_is_that_of_umap_learn, 0, 4);
    tcase_add_loop_test(tests, blobs_stay_apart, 0, 3);
    tcase_add_test(tests, threads_do_not_change_the_layout);
    tcase_add_loop_test(tests, degenerate_points_give_a_finite_layout, 0, 4);
}
