#include "linalg/across.h"

#include "support/points.h"
#include "support/suite.h"

#include <math.h>

/* Whole and partial strips, against one, two and three spans. */
START_TEST(equals_plain_sums)
{
    static const struct {
        int rows, points, dims;
    } shape[] = {{1, 1, 1}, {6, 32, 41}, {7, 33, 3}, {17, 100, 40}};
    const int dims = shape[_i].dims;
    const cp_dense rows = random_blobs(test_arena, shape[_i].rows, dims, 1, 1);
    const cp_dense points = random_blobs(test_arena, shape[_i].points, dims, 1, 2);
    const cp_dense columns = cp_as_columns(test_arena, &points);
    const cp_dense product = cp_dense_new(test_arena, rows.rows, columns.cols);
    const cp_dense distance = cp_dense_new(test_arena, rows.rows, columns.cols);
    cp_products_across(&rows, &columns, product.value);
    cp_squared_distances_across(&rows, &columns, distance.value);
    for (int64_t r = 0; r < rows.rows; r++)
        for (int64_t c = 0; c < columns.cols; c++) {
            double dot = 0, squares = 0;
            for (int d = 0; d < dims; d++) {
                const double x = cp_row(&rows, r)[d],
                             y = c < points.rows ? cp_row(&points, c)[d] : 0;
                dot += x * y;
                squares += (x - y) * (x - y);
            }
            ck_assert_double_eq_tol(cp_row(&product, r)[c], dot, 1e-3);
            ck_assert_double_eq_tol(cp_row(&distance, r)[c], squares, 1e-3);
        }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, equals_plain_sums, 0, 4);
}
