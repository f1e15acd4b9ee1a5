#include "report/verdict.h"
#include "support/suite.h"

static cp_cluster_evidence matched(double cells, double probability, double foreign, double rise)
{
    return (cp_cluster_evidence){{cells, foreign, 0.5}, rise, true, probability};
}

static cp_cluster_evidence unmatched(double cells, double probability, double foreign)
{
    return (cp_cluster_evidence){{cells, foreign, 0}, 0, false, probability};
}

/* Four sure, well mixed clusters of 200 cells, and one more. */
static cp_integration_verdict judge(cp_cluster_evidence last, double blurring)
{
    const cp_cluster_evidence sure = matched(200, 0.99, 0.5, 0.5);
    const cp_cluster_evidence all[] = {sure, sure, sure, sure, last};
    return cp_reach_verdict(test_arena, all, CP_LENGTH(all), blurring, &CP_VERDICT_LIMITS);
}

static void expect(cp_integration_verdict found, cp_verdict_answer answer, cp_cluster_standing last)
{
    ck_assert_int_eq(found.answer, answer);
    ck_assert_int_eq(found.standing[0], CP_MIXED_CLUSTER);
    ck_assert_int_eq(found.standing[4], last);
}

START_TEST(an_island_counts_against_it_unless_it_is_surely_a_type_apart)
{
    expect(judge(unmatched(200, 0.01, 0), 0), CP_VERDICT_YES, CP_OWN_CLUSTER);
    const cp_integration_verdict found = judge(unmatched(200, 0.45, 0), 0);
    expect(found, CP_VERDICT_PARTLY, CP_MISSED_CLUSTER);
    ck_assert_double_eq_tol(found.apart, 0.2, 1e-12);
    expect(judge(unmatched(900, 0.45, 0), 0), CP_VERDICT_NO, CP_MISSED_CLUSTER);
}
END_TEST

START_TEST(a_missed_match_of_a_rare_type_counts_but_that_of_a_speck_does_not)
{
    const cp_integration_verdict found = judge(unmatched(40, 0.45, 0), 0);
    expect(found, CP_VERDICT_PARTLY, CP_MISSED_CLUSTER);
    ck_assert_int_eq(found.cause, CP_MISSED_CAUSE);
    expect(judge(unmatched(40, 0.45, 0.8), 0), CP_VERDICT_YES, CP_MIXED_CLUSTER);
    expect(judge(unmatched(5, 0.45, 0), 0), CP_VERDICT_YES, CP_MISSED_CLUSTER);

    const cp_cluster_evidence large[] = {matched(50000, 0.99, 0.5, 0.5), unmatched(40, 0.45, 0)};
    ck_assert_int_eq(cp_reach_verdict(test_arena, large, 2, 0, &CP_VERDICT_LIMITS).answer,
                     CP_VERDICT_YES);
}
END_TEST

START_TEST(a_doubtful_match_counts_as_far_as_it_moved_cells)
{
    const cp_integration_verdict found = judge(matched(200, 0.55, 0.5, 0.5), 0);
    expect(found, CP_VERDICT_PARTLY, CP_DOUBTFUL_CLUSTER);
    ck_assert_int_eq(found.cause, CP_DOUBTFUL_CAUSE);
    expect(judge(matched(200, 0.55, 0.5, 0.02), 0), CP_VERDICT_YES, CP_DOUBTFUL_CLUSTER);
}
END_TEST

START_TEST(doubts_add_up_and_the_greatest_is_named)
{
    const double alone = CP_VERDICT_LIMITS.most_doubt - 0.01;
    expect(judge(unmatched(200, alone, 0), 0), CP_VERDICT_PARTLY, CP_MISSED_CLUSTER);
}
END_TEST

START_TEST(sure_matches_must_also_mix_and_not_blur)
{
    expect(judge(matched(200, 0.99, 0.5, 0.5), 0), CP_VERDICT_YES, CP_MIXED_CLUSTER);
    expect(judge(matched(200, 0.99, 0.05, 0.05), 0), CP_VERDICT_PARTLY, CP_UNMIXED_CLUSTER);
    const cp_integration_verdict found = judge(matched(200, 0.99, 0.5, 0.5), 0.2);
    expect(found, CP_VERDICT_PARTLY, CP_MIXED_CLUSTER);
    ck_assert_int_eq(found.cause, CP_BLURRED_CAUSE);
}
END_TEST

START_TEST(poor_mixing_everywhere_is_no_yes)
{
    const double foreign[] = {0.15, 0.25, 0.35}; /* of an ideal 0.5 */
    const cp_verdict_answer answers[] = {CP_VERDICT_NO, CP_VERDICT_PARTLY, CP_VERDICT_YES};
    const cp_cluster_evidence both[] = {matched(200, 1, foreign[_i], 0),
                                        matched(200, 1, foreign[_i], 0)};
    const cp_integration_verdict found =
        cp_reach_verdict(test_arena, both, 2, 0, &CP_VERDICT_LIMITS);
    ck_assert_int_eq(found.answer, answers[_i]);
    ck_assert_int_eq(found.standing[0], _i < 2 ? CP_UNMIXED_CLUSTER : CP_MIXED_CLUSTER);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, an_island_counts_against_it_unless_it_is_surely_a_type_apart);
    tcase_add_test(tests, a_missed_match_of_a_rare_type_counts_but_that_of_a_speck_does_not);
    tcase_add_test(tests, a_doubtful_match_counts_as_far_as_it_moved_cells);
    tcase_add_test(tests, doubts_add_up_and_the_greatest_is_named);
    tcase_add_loop_test(tests, poor_mixing_everywhere_is_no_yes, 0, 3);
    tcase_add_test(tests, sure_matches_must_also_mix_and_not_blur);
}
