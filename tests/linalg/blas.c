#include "linalg/blas.h"

#include "support/matrices.h"
#include "support/points.h"
#include "support/suite.h"

#include <omp.h>
#include <stdlib.h>

static cp_dense naive_product(const cp_dense *a, const cp_dense *b)
{
    const cp_dense c = cp_dense_new(test_arena, a->rows, b->cols);
    for (int64_t i = 0; i < c.rows; i++)
        for (int64_t j = 0; j < c.cols; j++) {
            double sum = 0;
            for (int64_t k = 0; k < a->cols; k++)
                sum += (double)cp_row(a, i)[k] * cp_row(b, k)[j];
            cp_row(&c, i)[j] = (float)sum;
        }
    return c;
}

/* Rows, inner size and columns: around the edges of tiles, and long in each direction. */
static const int shapes[][3] = {
    {1, 1, 1}, {256, 7, 3}, {257, 5, 300}, {1000, 33, 17}, {6, 5001, 9}};

START_TEST(each_form_equals_the_naive_product_on_any_threads)
{
    const cp_dense a = random_blobs(test_arena, shapes[_i][0], shapes[_i][1], 2, 0.1);
    const cp_dense b = random_blobs(test_arena, shapes[_i][1], shapes[_i][2], 3, 0.1);
    const cp_dense at = cp_dense_transpose(test_arena, &a), bt = cp_dense_transpose(test_arena, &b);
    const cp_dense expected = naive_product(&a, &b);
    for (cp_product_form form = CP_AB; form <= CP_ATB; form++) {
        const cp_dense *left = form == CP_ATB ? &at : &a, *right = form == CP_ABT ? &bt : &b;
        omp_set_num_threads(1);
        const cp_dense one = cp_multiply(test_arena, form, left, right);
        omp_set_num_threads(3);
        const cp_dense three = cp_multiply(test_arena, form, left, right);
        ck_assert_double_lt(largest_difference(&one, &expected), 1e-6 * (10 + shapes[_i][1]));
        ck_assert_double_eq(largest_difference(&one, &three), 0);
    }
}
END_TEST

START_TEST(gemm_scales_and_adds)
{
    const cp_dense a = {1, 2, (float[]){1, 2}}, b = {2, 2, (float[]){3, 4, 5, 6}};
    cp_dense c = {1, 2, (float[]){100, 200}};
    cp_gemm(CP_AB, -2, &a, &b, 0.5f, &c);
    ck_assert(c.value[0] == 24 && c.value[1] == 68);
}
END_TEST

/* The second difference has values 2 - 2 cos(j t) and vectors sin(i j t), for t = pi / (n + 1).
 * A few of them, and a large share, are found in different ways. */
START_TEST(eigenvectors_of_the_second_difference)
{
    const int n = 24, count = _i ? n : 2;
    const double t = M_PI / (n + 1);
    const cp_dense matrix = cp_dense_new(test_arena, n, n);
    for (int i = 0; i < n * n; i++)
        matrix.value[i] = i / n == i % n ? 2 : -(float)(abs(i / n - i % n) == 1);
    float *values;
    cp_dense vectors;
    ck_assert_ok(cp_eigen(test_arena, &matrix, count, &values, &vectors));
    for (int k = 0; k < count; k++) {
        double cosine = 0;
        for (int i = 0; i < n; i++)
            cosine += cp_row(&vectors, k)[i] * sqrt(2.0 / (n + 1)) * sin((i + 1) * (n - k) * t);
        ck_assert_double_eq_tol(values[k], 2 - 2 * cos((n - k) * t), 1e-5);
        ck_assert_double_eq_tol(fabs(cosine), 1, 1e-4);
    }
}
END_TEST

START_TEST(solves_or_refuses)
{
    double b[] = {8, 2, 8, -1};
    ck_assert_ok(cp_solve((double[]){4, 2, 2, 3}, b, 2, 2));
    for (int i = 0; i < 4; i++)
        ck_assert_double_eq_tol(b[i], ((double[]){1, 1, 2, -1})[i], 1e-12);
    ck_assert_int_eq(cp_solve((double[]){1, 2, 2, 1}, b, 2, 2), CP_FAILED);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_form_equals_the_naive_product_on_any_threads, 0,
                        CP_LENGTH(shapes));
    tcase_add_test(tests, gemm_scales_and_adds);
    tcase_add_loop_test(tests, eigenvectors_of_the_second_difference, 0, 2);
    tcase_add_test(tests, solves_or_refuses);
}
