#include "integrate/confident.h"

#include "support/matrices.h"
#include "support/suite.h"

static const cp_confident_options published = {.quantile = 0.75, .least = 5};

/* A cluster of n cells, in which i and j are linked with the weight 1 + slope (i + j), and one
 * more cell, in a cluster of its own, that is linked most strongly to the first. */
static cp_confident_result judge(int n, float slope, const cp_confident_options *options)
{
    const cp_dense weight = cp_dense_new(test_arena, n + 1, n + 1);
    int32_t *code = CP_NEW(test_arena, int32_t, n + 1);
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            cp_row(&weight, i)[j] = i == j ? 0 : 1 + slope * (float)(i + j);
    cp_row(&weight, 0)[n] = cp_row(&weight, n)[0] = 1e6f;
    code[n] = 1;
    const cp_sparse graph = sparse_of(test_arena, &weight);
    const cp_labels clusters = cp_labels_by_size(test_arena, code, n + 1);
    return cp_find_confident(test_arena, &graph, &clusters, options);
}

START_TEST(the_top_quarter_by_mean_weight_within_the_cluster)
{
    const cp_confident_result found = judge(40, 1, &published);
    for (int i = 0; i < 40; i++) {
        ck_assert_double_eq_tol(found.cohesion[i], 1 + i + (780.0 - i) / 39, 1e-9);
        ck_assert_int_eq(found.confident[i], i >= 30);
    }
    ck_assert(found.count == 10 && found.skipped == 1 && !found.confident[40]);
}
END_TEST

START_TEST(tied_cells_all_count)
{
    ck_assert_int_eq(judge(20, 0, &published).count, 20);
}
END_TEST

START_TEST(a_small_cluster_is_skipped_or_topped_up)
{
    const cp_confident_result skipped = judge(12, 1, &published);
    ck_assert(skipped.count == 0 && skipped.skipped == 2);
    const cp_confident_options generous = {.quantile = 0.75, .enough = 15, .least = 5};
    ck_assert_int_eq(judge(12, 1, &generous).count, 9);
    ck_assert_int_eq(judge(40, 1, &generous).count, 15);
    ck_assert_int_eq(judge(100, 1, &generous).count, 25);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_top_quarter_by_mean_weight_within_the_cluster);
    tcase_add_test(tests, tied_cells_all_count);
    tcase_add_test(tests, a_small_cluster_is_skipped_or_topped_up);
}
