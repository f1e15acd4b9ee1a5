#include "mixture/density.h"
#include "mixture/entries.h"
#include "mixture/planted.h"

START_TEST(matches_a_case_worked_by_hand)
{
    /* With b alpha = (1, 2) an urn gives the first feature twice and then the second with
     * probability 1/3 * 2/4 * 2/5. */
    const cp_mixture_data data = by_hand((const int[][2]){{2, 1}}, 1, NULL);
    cp_mixture model = cp_mixture_new(test_arena, &data, 1, 1);
    model.effect[0] = 2;
    model.source[0].alpha[0] = 0.5;
    cp_mixture_refresh(&model);
    double score[CP_LANES];
    cp_score_cell(&data, &model, 0, score);
    ck_assert_double_eq_tol(exp(score[0]), 1. / 15, 1e-12);
}

static double plain_density(const cp_mixture *model, int s, const cp_cell_counts *cell, int k)
{
    const cp_source_model *source = &model->source[s];
    double sum = 0, density = 0;
    for (int64_t i = 0, e = 0; i < source->features; i++) {
        const double a = cell->effect * source->alpha[i * model->width + k] *
                         source->factor[cell->batch * source->features + i];
        const double x = e < cell->entries && cell->feature[e] == i ? cell->count[e++] : 0;
        density += lgamma(a + x) - lgamma(a);
        sum += a;
    }
    return density + lgamma(sum) - lgamma(sum + cell->total);
}

START_TEST(matches_lgamma)
{
    const planted all = plant((planting){30, 11, 3, 70, 1, 0.5});
    cp_mixture_entries entries = cp_entries_new(test_arena, &all.truth);
    for (int64_t j = 0; j < all.data.cells; j++) {
        double score[CP_MAX_COMPONENTS];
        cp_score_cell(&all.data, &all.truth, j, score);
        for (int k = 0; k < 11; k++) {
            double expected = -log(11);
            for (int s = 0; s < 2; s++) {
                const cp_cell_counts cell = cp_counts_of(&all.data, &all.truth, s, j);
                const double plain = plain_density(&all.truth, s, &cell, k);
                cp_entries_load(&entries, &all.truth, s, &cell, k);
                ck_assert_double_eq_tol(cp_entries_density(&entries), plain, 1e-6);
                expected += plain;
            }
            ck_assert_double_eq_tol(score[k], expected, 1e-6);
        }
    }
}

START_TEST(normalises_scores_far_from_zero)
{
    double score[] = {-5000, -5000 + log(3), -9000};
    ck_assert_double_eq_tol(cp_normalise_scores(score, 3), -5000 + log(4), 1e-9);
    ck_assert_double_eq_tol(exp(score[1]), 0.75, 1e-9);
    ck_assert_double_eq_tol(score[2], -4000 - log(4), 1e-9);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, matches_a_case_worked_by_hand);
    tcase_add_test(tests, matches_lgamma);
    tcase_add_test(tests, normalises_scores_far_from_zero);
}
