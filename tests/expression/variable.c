#include "expression/variable.h"

#include "base/order.h"
#include "expression/loess.h"
#include "support/matrices.h"
#include "support/suite.h"

#include <lapacke.h>

enum { CELLS = 200, GENES = 600 };

/* Loess by its definition: a weighted least-squares parabola through the nearest points. */
static double loess_at(const double *x, const double *y, double centre)
{
    double distance[GENES], design[GENES][3], target[GENES];
    for (int i = 0; i < GENES; i++)
        distance[i] = fabs(x[i] - centre);
    cp_sort(distance, GENES);
    const double window = distance[(int)(CP_VST_SPAN * GENES) - 1];
    for (int i = 0; i < GENES; i++) {
        const double u = (x[i] - centre) / window, root = pow(fmax(0, 1 - pow(fabs(u), 3)), 1.5);
        for (int p = 0; p < 3; p++)
            design[i][p] = root * pow(u, p);
        target[i] = root * y[i];
    }
    ck_assert(!LAPACKE_dgels(LAPACK_ROW_MAJOR, 'N', GENES, 3, 1, design[0], 3, target, 1));
    return target[0];
}

START_TEST(loess_equals_its_definition)
{
    cp_random random = cp_random_seed(0, "");
    double x[GENES], y[GENES];
    for (int i = 0; i < GENES; i++) {
        x[i] = 4 * pow(cp_random_uniform(&random), 2);
        y[i] = sin(x[i]) + 0.2 * cp_random_normal(&random);
    }
    const double *trend = cp_loess(test_arena, x, y, GENES, CP_VST_SPAN, 1e-3);
    for (int i = 0; i < GENES; i += 5)
        ck_assert_double_eq_tol(trend[i], loess_at(x, y, x[i]), 0.03);
}
END_TEST

START_TEST(loess_through_tied_points_is_their_mean)
{
    const double x[] = {1, 1, 1, 1, 3, 3}, y[] = {1, 2, 3, 6, 7, 9};
    ck_assert_double_eq_tol(cp_loess(test_arena, x, y, 4, 0.3, 0.4)[0], 3, 1e-6);
    const double *trend = cp_loess(test_arena, x, y, 6, 0.3, 0.4);
    ck_assert_double_eq_tol(trend[0], 3, 1e-4);
    ck_assert_double_eq_tol(trend[5], 8, 1e-4);
}
END_TEST

/* Genes with means from 0.05 to 500. Every twentieth is overdispersed. */
static cp_dense wide_counts(void)
{
    cp_random random = cp_random_seed(0, "");
    const cp_dense counts = cp_dense_new(test_arena, CELLS, GENES);
    for (int i = 0; i < CELLS * GENES; i++) {
        const double mean = 0.05 * pow(1e4, (double)(i % GENES) / GENES);
        const double shape = i % 20 ? 50 : 2, rate = cp_random_gamma(&random, shape) / shape;
        counts.value[i] = (float)cp_random_poisson(&random, mean * rate);
    }
    return counts;
}

static void check_ranks(const cp_variability *found)
{
    int faults = 0;
    for (int a = 0; a < GENES; a++)
        for (int b = 0; b < GENES; b++)
            faults += found->rank[a] < found->rank[b] && found->rank[b] < found->candidates &&
                      found->score[a] < found->score[b];
    ck_assert_int_eq(faults, 0);
}

START_TEST(vst_equals_its_definition)
{
    const cp_dense counts = wide_counts();
    cp_row(&counts, 0)[205] = 200; /* one outlier, which the cap must tame */
    double mean[GENES], x[GENES], y[GENES];
    for (int g = 0; g < GENES; g++) {
        column_moments(&counts, g, &mean[g], &y[g]);
        x[g] = log10(mean[g]);
        y[g] = log10(y[g]);
    }
    cp_variability found;
    ck_assert_ok(cp_rank_vst(test_arena, rows_of(test_arena, &counts), NULL, CP_VST_SPAN, &found));
    for (int g = 0; g < GENES; g += 5) {
        const double spread = pow(10, loess_at(x, y, x[g]) / 2);
        double score = 0;
        for (int r = 0; r < CELLS; r++)
            score += pow(fmin((cp_row(&counts, r)[g] - mean[g]) / spread, sqrt(CELLS)), 2);
        ck_assert_double_eq_tol(found.score[g] / (score / (CELLS - 1)), 1, 0.01);
    }
    ck_assert_int_eq(found.candidates, GENES);
    check_ranks(&found);
}
END_TEST

START_TEST(fano_equals_its_definition)
{
    const cp_dense logs = wide_counts();
    cp_random random = cp_random_seed(0, "");
    for (int i = 0; i < CELLS * GENES; i++)
        logs.value[i] = log1pf(logs.value[i] * (float)(1 + cp_random_uniform(&random)));
    double mean[GENES], fano[GENES];
    for (int g = 0; g < GENES; g++) {
        column_moments(&logs, g, &mean[g], &fano[g]);
        fano[g] /= mean[g];
    }
    cp_variability found;
    const cp_fano_options options = {.bins = 20, .least_score = 0.05, .least_mean = 0.2};
    ck_assert_ok(cp_rank_fano(test_arena, rows_of(test_arena, &logs), NULL, &options, &found));

    const int size = GENES / options.bins;
    const int32_t *by_mean = cp_order(test_arena, mean, GENES);
    for (const int32_t *bin = by_mean; bin < by_mean + GENES; bin += size) {
        double sum = 0, squares = 0;
        for (int i = 0; i < size; i++) {
            sum += fano[bin[i]];
            squares += fano[bin[i]] * fano[bin[i]];
        }
        for (int i = 0; i < size; i++) {
            const int g = bin[i];
            const double z =
                (fano[g] - sum / size) / sqrt((squares - sum * sum / size) / (size - 1));
            ck_assert_double_eq_tol(found.score[g], z, 1e-3);
            ck_assert((found.rank[g] < found.candidates) == (z > 0.05 && mean[g] > 0.2));
        }
    }
    check_ranks(&found);
}
END_TEST

START_TEST(ties_go_to_the_earlier_and_the_unusable_come_last)
{
    const cp_dense x = {2, 5, (float[]){0, 1, 7, 9, 0, 0, 3, 7, 1, 2}};
    const bool usable[] = {true, true, true, false, true};
    cp_variability found;
    ck_assert_ok(cp_rank_variance(test_arena, rows_of(test_arena, &x), usable, &found));
    ck_assert_int_eq(found.candidates, 2);
    ck_assert_mem_eq(found.rank, ((int32_t[]){2, 0, 3, 4, 1}), 5 * sizeof(int32_t));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, loess_equals_its_definition);
    tcase_add_test(tests, loess_through_tied_points_is_their_mean);
    tcase_add_test(tests, vst_equals_its_definition);
    tcase_add_test(tests, fano_equals_its_definition);
    tcase_add_test(tests, ties_go_to_the_earlier_and_the_unusable_come_last);
}
