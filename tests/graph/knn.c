#include "graph/knn.h"

#include "base/order.h"
#include "support/points.h"
#include "support/suite.h"

#include <math.h>
#include <omp.h>
#include <stdbool.h>

static double distance(const float *a, const float *b, int64_t dims)
{
    double sum = 0;
    for (int64_t d = 0; d < dims; d++)
        sum += ((double)a[d] - b[d]) * ((double)a[d] - b[d]);
    return sqrt(sum);
}

/* The share of true neighbours found, by brute force on every `stride`-th query. With
 * `same_order`, each must stand at its true rank. */
static double recall(const cp_dense *references, const cp_dense *queries,
                     const cp_neighbours *found, int stride, bool same_order)
{
    double *all = CP_NEW(test_arena, double, references->rows), hits = 0, wanted = 0;
    for (int64_t q = 0; q < queries->rows; q += stride) {
        for (int64_t r = 0; r < references->rows; r++)
            all[r] = distance(cp_row(queries, q), cp_row(references, r), queries->cols);
        if (queries == references)
            all[q] = INFINITY;
        int32_t *order = cp_order(test_arena, all, references->rows);
        bool consistent = true;
        for (int j = 0; j < found->k; j++, wanted++) {
            const int32_t index = found->index[q * found->k + j];
            consistent &= fabs(found->distance[q * found->k + j] - all[index]) <= 1e-6 * all[index];
            hits += same_order ? index == order[j] : all[index] <= all[order[found->k - 1]];
        }
        ck_assert(consistent);
        cp_release(order);
    }
    return hits / wanted;
}

START_TEST(equals_brute_force)
{
    static const struct {
        int count, dims, k;
    } shape[] = {{2, 1, 1}, {70, 3, 69}, {700, 40, 19}, {2500, 2, 100}, {4000, 17, 19}};
    const cp_dense points = random_blobs(test_arena, shape[_i].count, shape[_i].dims, 5, 2);
    const cp_neighbours found = cp_knn(test_arena, &points, shape[_i].k, CP_SEARCH_AUTO);
    ck_assert_int_eq(found.k, shape[_i].k);
    ck_assert_double_eq(recall(&points, &points, &found, 13, false), 1);
}
END_TEST

START_TEST(ties_go_to_the_lower_index)
{
    const cp_dense points = random_blobs(test_arena, 3000, 3, 2, 3);
    for (int64_t i = 0; i < points.rows * points.cols; i++)
        points.value[i] = roundf(points.value[i]);
    const cp_neighbours found = cp_knn(test_arena, &points, 30, CP_SEARCH_AUTO);
    ck_assert_double_eq(recall(&points, &points, &found, 7, true), 1);
}
END_TEST

START_TEST(all_points_alike)
{
    const cp_dense points = cp_dense_new(test_arena, 40000, 4);
    const cp_neighbours found = cp_knn(test_arena, &points, 5, CP_SEARCH_AUTO);
    ck_assert_double_eq(recall(&points, &points, &found, 9999, true), 1);
}
END_TEST

START_TEST(far_from_the_origin_and_each_other)
{
    const cp_dense points = random_blobs(test_arena, _i ? 2400 : 600, 10, 3, 1e5);
    const cp_neighbours found = cp_knn(test_arena, &points, 10, CP_SEARCH_AUTO);
    ck_assert_double_eq(recall(&points, &points, &found, 11, false), 1);
}
END_TEST

START_TEST(queries_among_references)
{
    const cp_dense references = random_blobs(test_arena, 3000, 8, 4, 3);
    const cp_dense queries = random_blobs(test_arena, 500, 8, 7, 3);
    const cp_inverted index = cp_inverted_new(test_arena, &references);
    const cp_neighbours found = cp_knn_query(test_arena, &index, &queries, 9, CP_SEARCH_AUTO);
    ck_assert_int_eq(found.rows, 500);
    ck_assert_double_eq(recall(&references, &queries, &found, 3, false), 1);
}
END_TEST

START_TEST(k_is_lowered_to_what_there_is)
{
    const cp_dense one = random_blobs(test_arena, 1, 3, 1, 0);
    const cp_dense four = random_blobs(test_arena, 4, 3, 1, 0);
    ck_assert_int_eq(cp_knn(test_arena, &one, 19, CP_SEARCH_AUTO).k, 0);
    ck_assert_int_eq(cp_knn(test_arena, &four, 19, CP_SEARCH_AUTO).k, 3);
    const cp_inverted index = cp_inverted_new(test_arena, &four);
    ck_assert_int_eq(cp_knn_query(test_arena, &index, &one, 19, CP_SEARCH_AUTO).k, 4);
}
END_TEST

START_TEST(large_sets_keep_their_recall_at_any_thread_count)
{
    const cp_dense points = random_blobs(test_arena, 32000, 10, 16, 4);
    omp_set_num_threads(1);
    const cp_neighbours found = cp_knn(test_arena, &points, 15, CP_SEARCH_AUTO);
    const double share = recall(&points, &points, &found, 131, false);
    ck_assert_double_ge(share, 0.95);
    ck_assert_double_lt(share, 1);
    omp_set_num_threads(3);
    const cp_neighbours again = cp_knn(test_arena, &points, 15, CP_SEARCH_AUTO);
    ck_assert_mem_eq(found.index, again.index, sizeof(int32_t) * 32000 * 15);
    const cp_neighbours exact = cp_knn(test_arena, &points, 15, CP_SEARCH_EXACT);
    ck_assert_double_eq(recall(&points, &points, &exact, 393, false), 1);
}
END_TEST

START_TEST(queries_in_noisy_dimensions_keep_their_recall)
{
    const cp_dense references = random_blobs(test_arena, 31000, 24, 1, 0);
    const cp_dense queries = random_blobs(test_arena, 3300, 24, 2, 0.1);
    const cp_inverted index = cp_inverted_new(test_arena, &references);
    const cp_neighbours found = cp_knn_query(test_arena, &index, &queries, 10, CP_SEARCH_AUTO);
    const double share = recall(&references, &queries, &found, 23, false);
    ck_assert_double_ge(share, 0.95);
    ck_assert_double_lt(share, 1);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, equals_brute_force, 0, 5);
    tcase_add_test(tests, ties_go_to_the_lower_index);
    tcase_add_test(tests, all_points_alike);
    tcase_add_loop_test(tests, far_from_the_origin_and_each_other, 0, 2);
    tcase_add_test(tests, queries_among_references);
    tcase_add_test(tests, queries_in_noisy_dimensions_keep_their_recall);
    tcase_add_test(tests, k_is_lowered_to_what_there_is);
    tcase_add_test(tests, large_sets_keep_their_recall_at_any_thread_count);
}
