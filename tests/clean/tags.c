#include "clean/tag_frames.h"
#include "clean/tag_model.h"
#include "stats/tails.h"
#include "support/suite.h"

#include <math.h>

START_TEST(tags_are_known_by_name)
{
    const char *tags[] = {"HTO_1",  "hto2",          "HTOA", "Hashtag3", "anti-human_Hashtag_2",
                          "CMO301", "SampleTag01_hs"};
    const char *antibodies[] = {"CD3", "HLA-DR", "IgG1_control", "Photon", "CD62L"};
    for (int i = 0; i < CP_LENGTH(tags); i++)
        ck_assert_msg(cp_is_tag_name(tags[i]), "%s", tags[i]);
    for (int i = 0; i < CP_LENGTH(antibodies); i++)
        ck_assert_msg(!cp_is_tag_name(antibodies[i]), "%s", antibodies[i]);
}
END_TEST

START_TEST(bins_have_the_probabilities_of_students_t)
{
    cp_tag_table probability;
    cp_tag_probabilities(&(cp_tag_component){3, 0.2, 0.5}, 60, probability);
    double up_to_five = 0, all = 0;
    for (int b = 0; b < 60; b++) {
        up_to_five += b <= cp_tag_bin(5) ? probability[b][0] : 0;
        all += probability[b][0];
    }
    const double t = (log(5.5 + 2) - (3 - 0.2 * 2.5)) / 0.5;
    ck_assert_double_eq_tol(up_to_five, cp_t_two_tails(t, 10) / 2, 1e-8);
    ck_assert_double_eq_tol(all, 1, 1e-8);
}
END_TEST

START_TEST(a_bin_stands_for_its_counts)
{
    for (int count = 0; count < 100000; count += 1 + count / 50)
        ck_assert_double_eq_tol(cp_tag_count(cp_tag_log(cp_tag_bin(count))), count,
                                0.08 * count + 1e-9);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, tags_are_known_by_name);
    tcase_add_test(tests, bins_have_the_probabilities_of_students_t);
    tcase_add_test(tests, a_bin_stands_for_its_counts);
}
