#include "place/logistic.h"
#include "support/suite.h"

/* With two places and a slope, the fit can give each place its own shares exactly. The first
 * level is too large to be taken whole. */
START_TEST(recovers_the_shares_at_each_place)
{
    const int64_t count[2][3] = {{16000, 3000, 1000}, {8000, 2000, 10000}}, cells = 40000;
    const cp_dense points = cp_dense_new(test_arena, cells + 1, 1);
    const char **text = CP_NEW(test_arena, const char *, cells + 1);
    int64_t at = 0;
    for (int place = 0; place < 2; place++)
        for (int level = 0; level < 3; level++)
            for (int64_t i = 0; i < count[place][level]; i++, at++) {
                points.value[at] = place ? 7 : 3;
                text[at] = (const char *[]){"a", "b", "c"}[level];
            }
    text[at] = "";
    const cp_labels labels = cp_labels_from_text(test_arena, text, cells + 1, CP_NATURAL_ORDER);
    cp_logistic model;
    ck_assert_ok(cp_fit_logistic(test_arena, &points, &labels, &model));
    for (int place = 0; place < 2; place++) {
        float probability[3];
        const float point = place ? 7 : 3;
        cp_logistic_predict(&model, &point, probability);
        for (int level = 0; level < 3; level++)
            ck_assert_double_eq_tol(probability[level], (double)count[place][level] / 20000, 0.003);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, recovers_the_shares_at_each_place);
}
