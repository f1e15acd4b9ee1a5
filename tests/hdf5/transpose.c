#include "hdf5/transpose.h"
#include "base/random.h"
#include "support/matrices.h"
#include "support/suite.h"

/* Several bands, each with several pages. */
enum { FEATURES = 90, CELLS = 700 };

static const cp_h5 node = {0, "file", "X"};

static cp_sparse by_feature(cp_dense *by_cell)
{
    cp_random random = cp_random_seed(1, "transpose");
    cp_sparse matrix = cp_sparse_new(test_arena, FEATURES, CELLS, (int64_t)FEATURES * CELLS);
    *by_cell = cp_dense_new(test_arena, CELLS, FEATURES);
    int64_t entries = 0;
    for (int feature = 0; feature < FEATURES; feature++) {
        for (int cell = CELLS - 1; cell >= 0; cell--) {
            if (cell % 50 == 0 || cp_random_below(&random, 2))
                continue;
            matrix.index[entries] = cell;
            matrix.value[entries] = cp_row(by_cell, cell)[feature] = (float)(entries + 1);
            entries++;
        }
        matrix.start[feature + 1] = entries;
    }
    return matrix;
}

START_TEST(every_entry_moves_to_its_cell)
{
    cp_dense expected;
    const cp_sparse matrix = by_feature(&expected);
    const cp_rows *turned;
    ck_assert_ok(cp_h5_transpose(test_arena, node, cp_rows_of(test_arena, &matrix), &turned));
    ck_assert_int_gt(turned->chunks, 1);
    const cp_dense found = dense_of(test_arena, turned);
    ck_assert_mem_eq(found.value, expected.value, sizeof(float) * CELLS * FEATURES);
}
END_TEST

START_TEST(an_index_out_of_range_is_refused)
{
    cp_dense unused;
    const cp_sparse matrix = by_feature(&unused);
    matrix.index[matrix.start[2]] = _i ? CELLS : -1;
    const cp_rows *turned;
    ck_assert(cp_h5_transpose(test_arena, node, cp_rows_of(test_arena, &matrix), &turned) != CP_OK);
    ck_assert_str_eq(cp_error(), "file: X: feature 3 has an index outside the 700 cells");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, every_entry_moves_to_its_cell);
    tcase_add_loop_test(tests, an_index_out_of_range_is_refused, 0, 2);
}
