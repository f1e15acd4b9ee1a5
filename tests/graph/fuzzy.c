#include "graph/fuzzy.h"

#include "support/points.h"
#include "support/suite.h"

#include <math.h>

enum { POINTS = 200, K = 14 };

/* Row i of the strengths, with sigma by bisection. */
static void hold(const cp_neighbours *near, int64_t i, double *row)
{
    const float *distance = near->distance + i * K;
    double low = 0, high = 100;
    for (int step = 0; step < 60; step++) {
        const double sigma = (low + high) / 2;
        double sum = 0;
        for (int j = 0; j < K; j++)
            sum += row[near->index[i * K + j]] = exp((distance[0] - distance[j]) / sigma);
        *(sum > log2(K + 1) ? &high : &low) = sigma;
    }
}

START_TEST(equals_the_definition)
{
    const cp_dense points = random_blobs(test_arena, POINTS, 10, 3, 2);
    const cp_neighbours near = cp_knn(test_arena, &points, K, CP_SEARCH_AUTO);
    const cp_sparse graph = cp_fuzzy_graph(test_arena, &near);
    double *p = CP_NEW(test_arena, double, (int64_t)POINTS *POINTS);
    for (int64_t i = 0; i < POINTS; i++)
        hold(&near, i, p + i * POINTS);
    int64_t e = 0;
    for (int i = 0; i < POINTS; i++) {
        for (int j = 0; j < POINTS; j++) {
            const double weight = 1 - (1 - p[i * POINTS + j]) * (1 - p[j * POINTS + i]);
            if (weight > 0)
                ck_assert(graph.index[e] == j && fabs(graph.value[e++] - weight) < 1e-4);
        }
        ck_assert_int_eq(e, graph.start[i + 1]);
    }
}
END_TEST

START_TEST(coinciding_points_hold_each_other_fully)
{
    const cp_dense points = cp_dense_new(test_arena, 30, 2);
    const cp_neighbours near = cp_knn(test_arena, &points, K, CP_SEARCH_AUTO);
    const cp_sparse graph = cp_fuzzy_graph(test_arena, &near);
    ck_assert_int_ge(graph.start[30], 30L * K);
    for (int64_t e = 0; e < graph.start[30]; e++)
        ck_assert_float_eq(graph.value[e], 1);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, equals_the_definition);
    tcase_add_test(tests, coinciding_points_hold_each_other_fully);
}
