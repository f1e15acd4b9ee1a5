#include "place/discriminant.h"

#include "support/suite.h"

#include <math.h>

/* Three genes, and two labels of a million cells at (0.6, 0.6, 0.5) plus and minus (0.1, -0.1, 0).
 * The one principal component is that difference, so F is 0. Each gene varies by 0.005 within a
 * label, so S is 0.01 I. */
static cp_discriminant two_labels(cp_reference_groups *groups)
{
    static float mean[] = {0.6f, 0.6f, 0.5f}, variance[] = {0.015f, 0.015f, 0.005f};
    static float factor[] = {0.1f, -0.1f, 0}, centres[] = {0.7f, 0.5f, 0.5f, 0.5f, 0.7f, 0.5f};
    static double cells[] = {1e6, 1e6};
    const cp_gene_space space = {3, NULL, mean, variance, {1, 3, factor}};
    *groups = (cp_reference_groups){
        .labels = cp_labels_from_text(test_arena, (const char *[]){"a", "b"}, 2, CP_NATURAL_ORDER),
        .mean = {2, 3, centres},
        .profiles.cells = cells};
    const bool shared[] = {true, true, true};
    cp_discriminant model;
    ck_assert_ok(cp_fit_discriminant(test_arena, &space, groups, shared, &model));
    return model;
}

static const cp_rows *rows_of(const float *value, int64_t cells)
{
    cp_sparse *x = CP_NEW(test_arena, cp_sparse, 1);
    *x = cp_sparse_new(test_arena, cells, 3, 3 * cells);
    for (int64_t e = 0; e < 3 * cells; e++) {
        x->index[e] = (int32_t)(e % 3);
        x->value[e] = value[e];
        x->start[e / 3 + 1] = e + 1;
    }
    return cp_rows_of(test_arena, x);
}

START_TEST(probabilities_are_those_of_two_normal_laws_tempered)
{
    cp_reference_groups groups;
    const cp_discriminant model = two_labels(&groups);
    int32_t label[2];
    double probability[2];
    const float cells[] = {0.65f, 0.55f, 0.5f, 0.5f, 0.7f, 0.1f};
    cp_dense scores;
    ck_assert_ok(cp_score_cells(test_arena, &model, rows_of(cells, 2), &scores));
    cp_classify(test_arena, &model, &scores, label, probability);
    /* The log odds are (x1 - x2) 0.2 / 0.01, over the temperature. */
    ck_assert_int_eq(label[0], 0);
    ck_assert_int_eq(label[1], 1);
    ck_assert_double_eq_tol(probability[0], 1 / (1 + exp(-2 / 2.0)), 1e-3);
    ck_assert_double_eq_tol(probability[1], 1 / (1 + exp(-4 / 2.0)), 1e-3);
}
END_TEST

START_TEST(a_shift_of_the_whole_batch_is_followed)
{
    cp_reference_groups groups;
    cp_discriminant model = two_labels(&groups);
    enum { CELLS = 400 };
    float cells[3 * CELLS], known[CELLS];
    for (int64_t i = 0; i < CELLS; i++) {
        /* Both types have 0.15 more of the first gene. */
        cells[3 * i] = i % 2 ? 0.65f : 0.85f;
        cells[3 * i + 1] = i % 2 ? 0.7f : 0.5f;
        cells[3 * i + 2] = 0.5f;
        known[i] = 1;
    }
    cp_dense scores;
    ck_assert_ok(cp_score_cells(test_arena, &model, rows_of(cells, CELLS), &scores));
    const cp_dense shifted = cp_follow_shift(test_arena, &model, &scores, known);
    const cp_dense plain = cp_follow_shift(test_arena, &model, &scores, (float[CELLS]){0});
    ck_assert_double_eq_tol(cp_row(&plain, 1)[1], 1 / (1 + exp(-1)), 1e-3);
    ck_assert_double_gt(cp_row(&shifted, 1)[1], 0.9);
    ck_assert_double_gt(cp_row(&shifted, 0)[0], 0.9);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, probabilities_are_those_of_two_normal_laws_tempered);
    tcase_add_test(tests, a_shift_of_the_whole_batch_is_followed);
}
