#include "trajectory/tree.h"

#include "support/points.h"
#include "support/suite.h"

START_TEST(stray_cells_go_to_the_nearest_centre_unless_spared)
{
    float x[] = {0, 1, 2, 10, 11, 12, 3, 9, 50, 70};
    const char *text[] = {"a", "a", "a", "b", "b", "b", "stray", "stray", "rare", ""};
    const cp_dense points = {10, 1, x};
    const cp_labels all = cp_labels_from_text(test_arena, text, 10, CP_FIRST_SEEN);
    const cp_words spared = {text + 8, 1, 1};
    const cp_labels kept = cp_absorb_small(test_arena, &points, &all, 3, 0, &spared);
    const int32_t code[] = {0, 0, 0, 1, 1, 1, 0, 1, 2, -1};
    const int64_t size[] = {4, 4, 1};
    ck_assert_int_eq(kept.levels, 3);
    ck_assert_str_eq(kept.name[2], "rare");
    ck_assert_mem_eq(kept.code, code, sizeof code);
    ck_assert_mem_eq(kept.size, size, sizeof size);
    ck_assert_int_eq(cp_absorb_small(test_arena, &points, &all, 4, 0, &spared).levels, 4);
}
END_TEST

START_TEST(clusters_that_stretch_toward_each_other_are_joined)
{
    /* Two rows of streaks along x. By plain distance, each is nearest to one in the other row. */
    const float centre[4][2] = {{0, 0}, {40, 0}, {10, 12}, {50, 10}};
    const cp_dense points = random_blobs(test_arena, 2000, 2, 1, 0);
    int32_t code[2000];
    for (int i = 0; i < 2000; i++) {
        code[i] = i % 4;
        cp_row(&points, i)[0] = centre[i % 4][0] + 10 * cp_row(&points, i)[0];
        cp_row(&points, i)[1] += centre[i % 4][1];
    }
    const cp_labels clusters = cp_labels_by_size(test_arena, code, 2000);
    const bool is_end[4] = {0};
    cp_lineage_tree tree;
    ck_assert_ok(cp_span_clusters(test_arena, &points, &clusters, 0, is_end, 0, &tree));
    const int32_t parent[] = {-1, 0, 3, 1};
    ck_assert_mem_eq(tree.parent, parent, sizeof parent);
    ck_assert_double_eq_tol(tree.depth[1], 40, 2);
}
END_TEST

START_TEST(continuity_is_the_valley_over_the_lower_peak)
{
    /* The centres are at 0 and 100. Ten cells lie at one, four at the other, and one in each 30 of
     * the way between; those at -70 and 123 only balance the means. */
    float x[] = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 21, 49, -70, 100, 100, 100, 100, 77, 123, 500};
    const int32_t code[] = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 2};
    const cp_dense points = {20, 1, x};
    const cp_labels clusters = cp_labels_by_size(test_arena, code, 20);
    const cp_clustered_points all = cp_cluster_points(test_arena, &points, &clusters);
    ck_assert_double_eq_tol(cp_continuity(&all, 0, 1), 1.0 / 5, 1e-9);
    ck_assert_double_eq(cp_continuity(&all, 1, 2), 0);

    const cp_labels kept = cp_absorb_small(test_arena, &points, &clusters, 3, 0.1, &(cp_words){0});
    ck_assert_int_eq(kept.code[19], -1);
    ck_assert_int_eq(kept.size[1], 6);
    const bool is_end[3] = {0};
    cp_lineage_tree tree;
    ck_assert_ok(cp_span_clusters(test_arena, &points, &clusters, 0, is_end, 0.1, &tree));
    const int32_t parent[] = {-1, 0, -1};
    ck_assert_mem_eq(tree.parent, parent, sizeof parent);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, continuity_is_the_valley_over_the_lower_peak);
    tcase_add_test(tests, stray_cells_go_to_the_nearest_centre_unless_spared);
    tcase_add_test(tests, clusters_that_stretch_toward_each_other_are_joined);
}
