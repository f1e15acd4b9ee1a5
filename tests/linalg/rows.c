/* Views and sums over a matrix of several chunks. */
#include "linalg/rows.h"

#include "linalg/moments.h"
#include "support/matrices.h"
#include "support/suite.h"

#include <omp.h>

enum { CELLS = 5000, GENES = 300 };

START_TEST(views_take_the_right_entries)
{
    const cp_dense x = random_counts(test_arena, CELLS, GENES, 3);
    const cp_rows *all = rows_of(test_arena, &x);
    ck_assert_int_gt(all->chunks, 2);
    bool cell[CELLS], gene[GENES];
    int32_t reversed[GENES / 3];
    for (int r = 0; r < CELLS; r++)
        cell[r] = r >= CELLS / 2 && r % 2; /* so some chunks are left empty */
    for (int c = 0; c < GENES; c++) {
        gene[c] = c % 3 == 2;
        reversed[c / 3] = GENES / 3 - 1 - c / 3;
    }
    const cp_rows *some =
        cp_rows_keep_columns(test_arena, cp_rows_keep_rows(test_arena, all, cell), gene);
    const cp_rows *moved = cp_rows_map_columns(test_arena, some, reversed, GENES / 3);

    const cp_dense expected = cp_dense_new(test_arena, CELLS / 4, GENES / 3);
    for (int r = 0; r < expected.rows; r++)
        for (int c = 0; c < expected.cols; c++)
            cp_row(&expected, r)[c] = cp_row(&x, CELLS / 2 + 1 + 2 * r)[GENES - 1 - 3 * c];
    const cp_dense found = dense_of(test_arena, moved);
    ck_assert_double_eq(largest_difference(&found, &expected), 0);

    cp_sparse gathered;
    ck_assert_ok(cp_rows_gather(test_arena, moved, &gathered));
    const cp_sparse tidy = sparse_of(test_arena, &expected);
    ck_assert(!memcmp(gathered.start, tidy.start, (size_t)(tidy.rows + 1) * sizeof(int64_t)));
    ck_assert(!memcmp(gathered.index, tidy.index, (size_t)tidy.start[tidy.rows] * sizeof(int32_t)));
}
END_TEST

/* On one thread, on a few, and on more than there are chunks. */
START_TEST(holding_and_turning_keep_every_entry)
{
    omp_set_num_threads((int[]){1, 3, 40}[_i]);
    const cp_dense x = random_counts(test_arena, CELLS, GENES, 3);
    cp_runs runs;
    ck_assert_ok(cp_rows_hold(test_arena, rows_of(test_arena, &x), &runs));
    const cp_dense held = dense_of(test_arena, cp_rows_of_runs(test_arena, &runs));
    ck_assert_double_eq(largest_difference(&held, &x), 0);

    const cp_dense upright = cp_dense_transpose(test_arena, &x);
    const cp_sparse sparse = sparse_of(test_arena, &x), expected = sparse_of(test_arena, &upright);
    const cp_sparse turned = cp_sparse_transpose(test_arena, &sparse);
    const size_t entries = (size_t)expected.start[GENES];
    ck_assert(!memcmp(turned.start, expected.start, (GENES + 1) * sizeof(int64_t)));
    ck_assert(!memcmp(turned.index, expected.index, entries * sizeof(int32_t)));
    ck_assert(!memcmp(turned.value, expected.value, entries * sizeof(float)));
}
END_TEST

START_TEST(moments_equal_plain_sums)
{
    const cp_dense x = random_counts(test_arena, CELLS, GENES, 3);
    const cp_rows *rows = rows_of(test_arena, &x);
    double *mean, *variance, *seen_in, *total, error = 0;
    int32_t *genes;
    ck_assert_ok(cp_column_moments(test_arena, rows, &mean, &variance));
    ck_assert_ok(cp_column_entries(test_arena, rows, &seen_in));
    ck_assert_ok(cp_row_totals(test_arena, rows, &total, &genes));
    for (int c = 0; c < GENES; c++) {
        double m, v;
        column_moments(&x, c, &m, &v);
        for (int r = 0; r < CELLS; r++) {
            total[r] -= cp_row(&x, r)[c];
            genes[r] -= cp_row(&x, r)[c] > 0;
            seen_in[c] -= cp_row(&x, r)[c] > 0;
        }
        error += fabs(mean[c] / m - 1) + fabs(variance[c] / v - 1) + fabs(seen_in[c]);
    }
    for (int r = 0; r < CELLS; r++)
        error += fabs(total[r]) + fabs((double)genes[r]);
    ck_assert_double_lt(error, 1e-6);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, views_take_the_right_entries);
    tcase_add_loop_test(tests, holding_and_turning_keep_every_entry, 0, 3);
    tcase_add_test(tests, moments_equal_plain_sums);
}
