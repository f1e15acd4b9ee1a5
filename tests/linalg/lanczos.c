/* On a diagonal matrix, whose eigenvectors are the axes. */
#include "linalg/lanczos.h"

#include "support/suite.h"

#include <math.h>

enum { SIZE = 300 };

static void multiply_by_diagonal(const void *diagonal, const cp_dense *in, cp_dense *out)
{
    for (int64_t i = 0; i < in->rows * in->cols; i++)
        out->value[i] = ((const float *)diagonal)[i / in->cols] * in->value[i];
}

/* The first `active` dimensions are the active ones. The vectors must be orthonormal. */
static cp_dense leading(const float *diagonal, int active, int count, int depth)
{
    bool flags[SIZE] = {false};
    for (int i = 0; i < active; i++)
        flags[i] = true;
    const cp_operator matrix = {SIZE, flags, multiply_by_diagonal, diagonal};
    cp_dense vectors;
    ck_assert_ok(cp_lanczos(test_arena, &matrix, count, depth, cp_random_seed(0, ""), &vectors));
    for (int a = 0; a < count; a++)
        for (int b = 0; b <= a; b++)
            ck_assert_float_eq_tol(cp_dot(cp_row(&vectors, a), cp_row(&vectors, b), SIZE), a == b,
                                   1e-4);
    return vectors;
}

START_TEST(finds_the_greatest_in_order_and_positive)
{
    float diagonal[SIZE];
    for (int i = 0; i < SIZE; i++)
        diagonal[i] = i % 50 ? (float)i / SIZE : 2 + (float)i / 50;
    const cp_dense vectors = leading(diagonal, SIZE, 6, 128);
    for (int k = 0; k < 6; k++)
        ck_assert_float_eq_tol(cp_row(&vectors, k)[250 - 50 * k], 1, 1e-4);
}
END_TEST

START_TEST(a_full_basis_is_exact)
{
    float diagonal[SIZE] = {0};
    for (int i = 0; i < 21; i++)
        diagonal[i] = 1 - 0.01f * (float)i;
    const cp_dense vectors = leading(diagonal, 21, 21, 21);
    for (int k = 0; k < 21; k++)
        ck_assert_float_eq_tol(cp_row(&vectors, k)[k], 1, 1e-4);
}
END_TEST

/* The products soon give nothing new, and the basis must be filled from elsewhere. */
START_TEST(a_repeated_value_in_a_matrix_of_low_rank)
{
    const cp_dense vectors = leading((float[SIZE]){5, 5, 5}, SIZE, 10, 64);
    for (int k = 0; k < 10; k++)
        ck_assert_float_eq_tol(cp_dot(cp_row(&vectors, k), cp_row(&vectors, k), 3), k < 3, 1e-4);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, finds_the_greatest_in_order_and_positive);
    tcase_add_test(tests, a_full_basis_is_exact);
    tcase_add_test(tests, a_repeated_value_in_a_matrix_of_low_rank);
}
