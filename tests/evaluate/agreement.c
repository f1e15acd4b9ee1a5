#include "evaluate/agreement.h"
#include "support/suite.h"

#include <string.h>

static const cp_labels *digits(const char *text)
{
    int32_t code[16];
    for (int i = 0; text[i]; i++)
        code[i] = text[i] - '0';
    const cp_labels labels = cp_labels_by_size(test_arena, code, (int64_t)strlen(text));
    return CP_COPY(test_arena, cp_labels, &labels, 1);
}

START_TEST(a_worked_case_equals_scikit_learns)
{
    const cp_labels *labels = digits("0000111222"), *clusters = digits("0011111223");
    const cp_agreement got = cp_agree(test_arena, labels, clusters);
    ck_assert_double_eq_tol(got.ari, 7. / 22, 1e-12);
    ck_assert_double_eq_tol(got.nmi, 0.651562, 1e-6);
    ck_assert_double_eq_tol(got.jaccard, 1. / 3, 1e-12);
    ck_assert_double_eq_tol(got.purity, 0.8, 1e-12);
    ck_assert_double_eq_tol(got.f1[1], 0.75, 1e-12);
    ck_assert_double_eq_tol(cp_adjusted_mutual_information(test_arena, labels, clusters), 0.460464,
                            1e-6);
}
END_TEST

START_TEST(trivial_partitions_score_1_or_0)
{
    const struct {
        const char *labels, *clusters;
        double score;
    } cases[] = {{"0", "0", 1},       {"000", "111", 1},   {"012", "210", 1},
                 {"0000", "0011", 0}, {"0123", "0000", 0}, {"0011", "1100", 1}};
    for (int i = 0; i < CP_LENGTH(cases); i++) {
        const cp_labels *a = digits(cases[i].labels), *b = digits(cases[i].clusters);
        ck_assert_double_eq_tol(cp_agree(test_arena, a, b).ari, cases[i].score, 1e-12);
        ck_assert_double_eq_tol(cp_agree(test_arena, a, b).nmi, cases[i].score, 1e-12);
        ck_assert_double_eq_tol(cp_adjusted_mutual_information(test_arena, a, b), cases[i].score,
                                1e-12);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_worked_case_equals_scikit_learns);
    tcase_add_test(tests, trivial_partitions_score_1_or_0);
}
