#include "graph/quantised.h"

#include "support/points.h"
#include "support/suite.h"

#include <math.h>

static cp_quantised rounded(const cp_dense *points, const float *centre, bool queries)
{
    const cp_dense columns = cp_as_columns(test_arena, points);
    const cp_quantised out = cp_quantised_new(test_arena, points->rows, points->cols, queries);
    for (int64_t i = 0; i < points->rows; i += CP_SPAN)
        cp_quantise_span(&columns, centre, i, &out);
    return out;
}

/* Whole and partial quads, one to three spans, and more dimensions than are taken at once. */
START_TEST(distances_are_within_the_stated_errors)
{
    static const struct {
        int points, dims;
    } shape[] = {{1, 1}, {32, 40}, {33, 7}, {20, 301}};
    const int dims = shape[_i].dims, chosen[CP_STRIP] = {0, 3, 15, 16, 18, 18};
    const cp_dense queries = random_blobs(test_arena, 20, dims, 2, 1);
    const cp_dense points = random_blobs(test_arena, shape[_i].points, dims, 2, 2);
    const float *centre = cp_row(&queries, 19);
    const cp_quantised q = rounded(&queries, centre, true), p = rounded(&points, centre, false);
    const cp_dense scores = cp_aligned_dense(test_arena, CP_STRIP, p.width);
    cp_quantised_scores(&q, chosen, &p, scores.value);
    for (int r = 0; r < CP_STRIP; r++)
        for (int64_t c = 0; c < points.rows; c++) {
            const int i = chosen[r];
            double squares = 0;
            for (int d = 0; d < dims; d++)
                squares += pow(cp_row(&queries, i)[d] - cp_row(&points, c)[d], 2);
            const double error = q.error[i] + p.error[c];
            const double size = sqrt(q.length[i]) + sqrt(p.length[c]);
            ck_assert_double_le(error, 0.02 * size);
            ck_assert_double_eq_tol(sqrt(cp_row(&scores, r)[c] + q.length[i]), sqrt(squares),
                                    error + 1e-4 * size);
        }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, distances_are_within_the_stated_errors, 0, 4);
}
