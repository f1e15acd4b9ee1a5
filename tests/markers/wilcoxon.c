#include "markers/wilcoxon.h"
#include "base/random.h"
#include "markers/binned.h"
#include "support/suite.h"

#include <math.h>

/* Feature 0 is -1, 0, 2 | 0, 2, 3, with one of the zeros stored; feature 1 is constant. So
 * U = 2 against a mean of 4.5, and two ties of two cut the variance from 5.25 to 4.95. */
START_TEST(negative_values_zeros_and_ties_are_ranked)
{
    const cp_sparse x = {7, 2, (int64_t[]){0, 2, 4, 6, 7, 9, 11, 12},
                         (int32_t[]){0, 1, 0, 1, 0, 1, 1, 0, 1, 0, 1, 0},
                         (float[]){-1, 5, 0, 5, 2, 5, 5, 2, 5, 3, 5, 9}};
    const cp_rows *rows = cp_rows_of(test_arena, &x);
    const int32_t group[] = {0, 0, 0, 1, 1, 1, -1};
    cp_group_sums sums;
    ck_assert_ok(cp_sum_groups(test_arena, rows, group, 2, CP_SIGNED_VALUES, &sums));
    for (int64_t budget = 1; budget <= 1000; budget *= 1000) {
        cp_ranking ranks;
        ck_assert_ok(cp_rank_exactly(test_arena, rows, group, &sums, budget, &ranks));
        const cp_rank_test first = cp_wilcoxon(&ranks, &sums, 0, 0);
        ck_assert_double_eq_tol(first.z, -2 / sqrt(4.95), 1e-12);
        ck_assert_double_eq_tol(first.auc, 2.0 / 9, 1e-12);
        ck_assert_double_eq(cp_wilcoxon(&ranks, &sums, 1, 0).z, -first.z);
        ck_assert_double_eq(cp_wilcoxon(&ranks, &sums, 0, 1).z, 0);
    }
}
END_TEST

static double z_by_pairs(const cp_sparse *x, const int32_t *group, int32_t own, int64_t feature)
{
    const double cells = (double)x->rows;
    double lead = 0, ties = 0, inside = 0;
    for (int64_t a = 0; a < x->rows; a++) {
        const float value = x->value[a * x->cols + feature];
        double tied = 0;
        for (int64_t b = 0; b < x->rows; b++) {
            const float other = x->value[b * x->cols + feature];
            tied += other == value;
            lead += group[a] == own && group[b] != own ? (value > other) - (value < other) : 0;
        }
        ties += tied * tied - 1;
        inside += group[a] == own;
    }
    const double spread = cells + 1 - ties / (cells * (cells - 1));
    return copysign(fmax(fabs(lead) - 1, 0) / 2, lead) /
           sqrt(inside * (cells - inside) / 12 * spread);
}

/* With 20,000 groups a bucket has slots for two features. The lower budget takes many passes. */
START_TEST(agrees_with_a_count_of_all_pairs)
{
    enum { CELLS = 90, FEATURES = 25 };
    const int32_t groups = (int32_t[]){3, 17, 20000}[_i], spacing = groups / 3;
    cp_random random = cp_random_seed(0, "a");
    const cp_sparse x = cp_sparse_new(test_arena, CELLS, FEATURES, (int64_t)CELLS * FEATURES);
    int32_t group[CELLS];
    for (int e = 0; e < CELLS * FEATURES; e++) {
        x.index[e] = e % FEATURES;
        x.value[e] =
            (float)(cp_random_below(&random, 3 + x.index[e]) - e % 3) * (e % 8 ? 1 : 1e20f);
        x.start[e / FEATURES + 1] = e + 1;
        group[e / FEATURES] = e / FEATURES % 3 * spacing;
    }
    const cp_rows *rows = cp_rows_of(test_arena, &x);
    cp_group_sums sums;
    ck_assert_ok(cp_sum_groups(test_arena, rows, group, groups, CP_SIGNED_VALUES, &sums));
    for (int64_t budget = 2000; budget <= 200000; budget *= 100) {
        cp_ranking ranks;
        ck_assert_ok(cp_rank_exactly(test_arena, rows, group, &sums, budget, &ranks));
        for (int32_t g = 0; g < 3 * spacing; g += spacing)
            for (int f = 0; f < FEATURES; f++)
                ck_assert_double_eq_tol(cp_wilcoxon(&ranks, &sums, g, f).z,
                                        z_by_pairs(&x, group, g, f), 1e-12);
    }
}
END_TEST

/* Quarters from -7 to 7 fall in bins of their own, so nothing is lost. */
START_TEST(bins_agree_with_a_count_of_all_pairs)
{
    enum { CELLS = 40, FEATURES = 600 }; /* more than one run of either */
    const cp_value_scale scale = _i ? CP_SIGNED_VALUES : CP_LOG1P_VALUES;
    cp_random random = cp_random_seed(0, "a");
    cp_sparse x = cp_sparse_new(test_arena, CELLS + 1, FEATURES, (CELLS + 1L) * FEATURES);
    int32_t group[CELLS + 1];
    for (int e = 0; e < (CELLS + 1) * FEATURES; e++) {
        const int sign = _i && e % 7 < 2 ? -1 : 1;
        x.index[e] = e % FEATURES;
        x.value[e] = (float)(sign * cp_random_below(&random, 2 + x.index[e] % 28)) / 4;
        x.start[e / FEATURES + 1] = e + 1;
        group[e / FEATURES] = e / FEATURES < CELLS ? e / FEATURES % 3 : -1;
    }
    cp_group_sums sums;
    cp_ranking ranks;
    ck_assert_ok(
        cp_rank_in_bins(test_arena, cp_rows_of(test_arena, &x), group, 3, scale, &sums, &ranks));
    cp_sparse labelled = x;
    labelled.rows = CELLS;
    for (int32_t g = 0; g < 3; g++)
        for (int f = 0; f < FEATURES; f++)
            ck_assert_double_eq_tol(cp_wilcoxon(&ranks, &sums, g, f).z,
                                    z_by_pairs(&labelled, group, g, f), 1e-12);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, bins_agree_with_a_count_of_all_pairs, 0, 2);
    tcase_add_loop_test(tests, agrees_with_a_count_of_all_pairs, 0, 3);
    tcase_add_test(tests, negative_values_zeros_and_ties_are_ranked);
}
