#include "linalg/pca.h"

#include "support/matrices.h"
#include "support/suite.h"

#include <lapacke.h>
#include <omp.h>

enum { TYPES = 5 };

static cp_pca_result pca_of(const cp_dense *x, cp_pca_options options)
{
    cp_pca_result pca;
    ck_assert_ok(cp_pca(test_arena, rows_of(test_arena, x), &options, cp_random_seed(0, ""), &pca));
    return pca;
}

/* The matrix scaled, capped and centred, in double precision. */
static double *scaled_by_hand(const cp_dense *x, const cp_pca_options *options)
{
    double *z = CP_NEW(test_arena, double, x->rows * x->cols);
    for (int64_t c = 0; c < x->cols; c++) {
        double mean, variance, sum = 0;
        column_moments(x, c, &mean, &variance);
        for (int64_t r = 0; variance > 0 && r < x->rows; r++) {
            const double value = (cp_row(x, r)[c] - mean) / pow(sqrt(variance), options->power);
            sum += z[r * x->cols + c] = options->cap > 0 ? fmin(value, options->cap) : value;
        }
        for (int64_t r = 0; r < x->rows; r++)
            z[r * x->cols + c] -= sum / (double)x->rows;
    }
    return z;
}

typedef struct {
    double *variance, *axis; /* the axes are rows */
    double total;
} exact_pca;

static exact_pca dense_svd(const double *z, int rows, int cols)
{
    const int rank = CP_MIN(rows, cols);
    exact_pca exact = {CP_NEW(test_arena, double, rank), CP_NEW(test_arena, double, rank *cols), 0};
    ck_assert_int_eq(LAPACKE_dgesdd(LAPACK_ROW_MAJOR, 'S', rows, cols,
                                    CP_COPY(test_arena, double, z, rows *cols), cols,
                                    exact.variance, CP_NEW(test_arena, double, rows *rank), rank,
                                    exact.axis, cols),
                     0);
    for (int k = 0; k < rank; k++)
        exact.total += exact.variance[k] = pow(exact.variance[k], 2) / (rows - 1);
    return exact;
}

static double cosine_with_axis(const cp_dense *loadings, int64_t k, const exact_pca *exact)
{
    double sum = 0;
    for (int64_t g = 0; g < loadings->rows; g++)
        sum += cp_row(loadings, g)[k] * exact->axis[k * loadings->rows + g];
    return fabs(sum);
}

static cp_dense scores_by_hand(const double *z, int64_t cells, const cp_dense *loadings)
{
    const cp_dense scores = cp_dense_new(test_arena, cells, loadings->cols);
    for (int64_t r = 0; r < cells; r++)
        for (int64_t k = 0; k < loadings->cols; k++) {
            double sum = 0;
            for (int64_t g = 0; g < loadings->rows; g++)
                sum += z[r * loadings->rows + g] * cp_row(loadings, g)[k];
            cp_row(&scores, r)[k] = (float)sum;
        }
    return scores;
}

static const struct {
    int cells, genes;
    cp_pca_options options;
} cases[] = {
    {400, 300, {40, 1, 10, 1}},
    {150, 500, {20, 0.5, 2, 1}},
    {300, 30, {10, 0, 0, 1}},
};

/* The components that tell the types apart are exact, and those in the noise nearly so. */
START_TEST(equals_the_dense_svd)
{
    const cp_pca_options options = cases[_i].options;
    const cp_dense x = random_counts(test_arena, cases[_i].cells, cases[_i].genes, TYPES);
    cp_row(&x, 7)[3] = 60; /* far above any cap */
    const double *z = scaled_by_hand(&x, &options);
    const exact_pca exact = dense_svd(z, cases[_i].cells, cases[_i].genes);
    const cp_pca_result pca = pca_of(&x, options);

    ck_assert_int_eq(pca.scores.cols, options.components);
    ck_assert_double_eq_tol(pca.total_variance / exact.total, 1, 1e-5);
    for (int k = 0; k < options.components; k++)
        ck_assert_double_eq_tol(pca.variance[k] / exact.variance[k], 1,
                                k < TYPES - 1 ? 1e-4 : 0.02);
    for (int k = 0; k < TYPES - 1; k++)
        ck_assert_double_eq_tol(cosine_with_axis(&pca.loadings, k, &exact), 1, 1e-4);
    const cp_dense scores = scores_by_hand(z, x.rows, &pca.loadings);
    ck_assert_double_lt(largest_difference(&pca.scores, &scores), 1e-3);

    cp_dense again;
    ck_assert_ok(
        cp_project(test_arena, rows_of(test_arena, &x), &pca.scaling, &pca.loadings, &again));
    ck_assert_double_lt(largest_difference(&again, &scores), 1e-3);
}
END_TEST

START_TEST(constant_genes_have_no_say)
{
    const cp_dense x = random_counts(test_arena, 100, 50, TYPES);
    for (int64_t r = 0; r < x.rows; r++) {
        cp_row(&x, r)[0] = 0;
        cp_row(&x, r)[1] = 0.1f;
    }
    const cp_pca_result pca = pca_of(&x, CP_PCA_DEFAULTS);
    ck_assert(pca.scaling.scale[0] == 0 && pca.scaling.scale[1] == 0);
    ck_assert_double_eq_tol(pca.total_variance, 48, 1e-3);
    const cp_dense constant = cp_row_range(&pca.loadings, 0, 2);
    const cp_dense zeros = cp_dense_new(test_arena, 2, 40);
    ck_assert_double_eq(largest_difference(&constant, &zeros), 0);
}
END_TEST

START_TEST(few_cells_give_few_components_that_hold_everything)
{
    const int cells = (int[]){1, 2, 10}[_i];
    const cp_dense x = random_counts(test_arena, cells, 200, 2);
    const cp_pca_result pca = pca_of(&x, CP_PCA_DEFAULTS);
    ck_assert_int_eq(pca.scores.cols, CP_MAX(1, cells - 1));
    double held = 0;
    for (int64_t k = 0; k < pca.scores.cols; k++)
        held += pca.variance[k];
    ck_assert_double_eq_tol(held, pca.total_variance, 1e-2);
}
END_TEST

START_TEST(threads_do_not_change_a_bit)
{
    const cp_dense x = random_counts(test_arena, 6000, 250, TYPES);
    const cp_pca_options options = {5, 1, 10, 1};
    omp_set_num_threads(1);
    const cp_pca_result one = pca_of(&x, options);
    omp_set_num_threads(3);
    const cp_pca_result three = pca_of(&x, options);
    ck_assert_double_eq(largest_difference(&one.scores, &three.scores), 0);
}
END_TEST

/* Of 100,000 rows, the last 100 stand out on four columns, and every second one on four others. */
START_TEST(a_sample_finds_a_rare_type_and_places_every_row)
{
    enum { ROWS = 100000, RARE = 100, COLS = 24 };
    cp_random random = cp_random_seed(1, "");
    const cp_dense x = cp_dense_new(test_arena, ROWS, COLS);
    for (int64_t r = 0; r < ROWS; r++)
        for (int c = 0; c < COLS; c++)
            cp_row(&x, r)[c] =
                (float)(cp_random_normal(&random) + 40 * (c < 4 && r >= ROWS - RARE) +
                        4 * (c >= COLS - 4 && r % 2));
    const cp_pca_result pca = pca_of(&x, (cp_pca_options){.components = 2});
    /* By hand: 1 + 4 * 4^2 / 4, and 1 + 4 * 40^2 * 0.001 * 0.999. */
    ck_assert_double_eq_tol(pca.variance[0], 17, 0.2);
    ck_assert_double_eq_tol(pca.variance[1], 7.39, 0.15);
    int64_t misplaced = 0;
    for (int64_t r = 0; r < ROWS; r++)
        misplaced += (fabsf(cp_row(&pca.scores, r)[1]) > 40) != (r >= ROWS - RARE);
    ck_assert_int_eq(misplaced, 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, equals_the_dense_svd, 0, CP_LENGTH(cases));
    tcase_add_test(tests, a_sample_finds_a_rare_type_and_places_every_row);
    tcase_add_test(tests, constant_genes_have_no_say);
    tcase_add_loop_test(tests, few_cells_give_few_components_that_hold_everything, 0, 3);
    tcase_add_test(tests, threads_do_not_change_a_bit);
}
