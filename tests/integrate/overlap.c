#include "integrate/overlap.h"

#include "support/points.h"
#include "support/suite.h"

enum { CELLS = 600, DIMS = 4 };

static void add_cluster(cp_matching *matching, int32_t batch, int32_t cells)
{
    if (batch == matching->batches.count)
        cp_words_add(test_arena, &matching->batches, batch ? "B" : "A");
    cp_add_cluster(test_arena, matching, (cp_batch_cluster){.batch = batch, .cells = cells});
}

/* A's cluster is two types, 12 apart in dimension 0. B's is the first of them, moved in dimension
 * 1. So the centres are 6 apart in dimension 0. */
static const float *gap_to_a_mixed_cluster(float batch_effect)
{
    const cp_dense points = random_blobs(test_arena, CELLS, DIMS, 1, 0);
    int32_t cluster[CELLS];
    for (int i = 0; i < CELLS; i++) {
        cluster[i] = i % 3 == 2;
        cp_row(&points, i)[0] += i % 3 == 1 ? 12 : 0;
        cp_row(&points, i)[1] += cluster[i] ? batch_effect : 0;
    }
    cp_matching matching = {0};
    add_cluster(&matching, 0, 2 * CELLS / 3);
    add_cluster(&matching, 1, CELLS / 3);
    cp_add_match(test_arena, &matching, cp_match_of(0, 1, CP_BY_PROFILE));
    return cp_overlap_gaps(test_arena, &points, cluster, &matching, cp_random_seed(0, "")).value;
}

START_TEST(a_second_type_in_one_cluster_is_no_part_of_the_gap)
{
    const float *gap = gap_to_a_mixed_cluster(8);
    ck_assert_float_eq_tol(gap[0], 0, 0.7);
    ck_assert_float_eq_tol(gap[1], -8, 1.2);
}
END_TEST

START_TEST(across_a_wide_gap_the_centres_are_compared)
{
    const float *gap = gap_to_a_mixed_cluster(300);
    ck_assert_float_eq_tol(gap[0], 6, 0.5);
    ck_assert_float_eq_tol(gap[1], -300, 0.5);
}
END_TEST

/* A has clusters 0 to 2 and B has 3 to 5. The gaps of 0 to 3 and of 2 to 5 are along no difference
 * within a batch, but 4 lies a third of the way from 1 to 0. */
static const float *guide_weights(int64_t from, int count, float probability, const float *depth)
{
    float means[] = {0, 0, 0, 9, 0, 0, 0, 9, 0, 0, 0, 3, 6, 0, 0, 0, 9, -3};
    float rest[] = {0, 0, -3, 3, 0, 0, 0, 0, 3};
    cp_matching matching = {0};
    for (int c = 0; c < 6; c++)
        add_cluster(&matching, c / 3, 100);
    for (int32_t m = (int32_t)from; m < from + count; m++) {
        cp_match match = cp_match_of(m, m + 3, CP_BY_PROFILE);
        match.probability = probability;
        cp_add_match(test_arena, &matching, match);
    }
    return cp_guide_weights(test_arena, &(cp_dense){6, 3, means},
                            &(cp_dense){count, 3, rest + 3 * from}, depth, 1, &matching);
}

START_TEST(a_gap_towards_another_cluster_is_no_guide)
{
    const float *weight = guide_weights(0, 3, 0.9f, NULL);
    for (int c = 0; c < 6; c++)
        ck_assert_float_eq_tol(weight[c], c % 3 != 1, 0.01);
}
END_TEST

START_TEST(a_certain_match_and_the_only_one_are_guides)
{
    ck_assert_float_eq(guide_weights(0, 3, 1, NULL)[4], 1);
    ck_assert_float_eq(guide_weights(1, 1, 0.9f, NULL)[4], 1);
    ck_assert_float_eq(guide_weights(1, 1, 0.9f, NULL)[3], 0);
}
END_TEST

START_TEST(unlike_depths_explain_such_a_gap)
{
    ck_assert_float_eq(guide_weights(0, 3, 0.9f, (float[]){10, 10, 10, 1, 1, 1})[4], 1);
    ck_assert_float_lt(guide_weights(0, 3, 0.9f, (float[]){3, 3, 3, 2, 2, 2})[4], 0.01);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, unlike_depths_explain_such_a_gap);
    tcase_add_test(tests, a_second_type_in_one_cluster_is_no_part_of_the_gap);
    tcase_add_test(tests, across_a_wide_gap_the_centres_are_compared);
    tcase_add_test(tests, a_gap_towards_another_cluster_is_no_guide);
    tcase_add_test(tests, a_certain_match_and_the_only_one_are_guides);
}
