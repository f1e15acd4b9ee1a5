#include "trajectory/lineages.h"

#include "support/points.h"
#include "support/suite.h"

#include <math.h>

enum { CELLS = 1400 };

/* A fork: a trunk of length 40, then arms of 60 and 40. Each 20 of length is a cluster. */
static cp_trajectory trace_fork(const bool *is_end, double *truth)
{
    const cp_dense points = random_blobs(test_arena, CELLS, 4, 1, 0);
    int32_t code[CELLS];
    for (int i = 0; i < CELLS; i++) {
        truth[i] = (i < 1000 ? i : i - 600) / 10.0;
        const double arm = fmax(truth[i] - 40, 0);
        cp_row(&points, i)[0] += (float)(truth[i] - 0.2 * arm);
        cp_row(&points, i)[1] += (float)((i < 1000 ? 0.6 : -0.6) * arm);
        code[i] = i / 200;
    }
    cp_labels clusters = cp_labels_by_size(test_arena, code, CELLS);
    clusters.code[CELLS - 1] = -1;
    clusters.size[6]--;
    const cp_curve_options options = CP_CURVE_DEFAULTS;
    cp_trajectory found;
    ck_assert_ok(cp_trace_lineages(test_arena, &points, &clusters, 0, is_end, 0, &options, &found));
    return found;
}

START_TEST(a_fork_has_two_lineages_on_one_clock)
{
    const bool is_end[7] = {0};
    double truth[CELLS], squares = 0;
    const cp_trajectory found = trace_fork(is_end, truth);
    ck_assert_int_eq(found.count, 2);
    ck_assert_int_eq(found.lineage[0].steps, 5);
    ck_assert_int_eq(found.lineage[0].cluster[4], 4);
    ck_assert_int_eq(found.lineage[1].cluster[found.lineage[1].steps - 1], 6);
    ck_assert_double_eq_tol(found.lineage[0].length, 102, 3);
    for (int i = 0; i < CELLS - 1; i++)
        squares += pow(found.time[i] - truth[i], 2);
    ck_assert_double_lt(sqrt(squares / CELLS), 3);
    ck_assert(isnan(found.time[CELLS - 1]));
}
END_TEST

START_TEST(no_lineage_runs_through_an_end)
{
    const bool is_end[7] = {[3] = true};
    double truth[CELLS];
    const cp_trajectory found = trace_fork(is_end, truth);
    int ending = 0;
    for (const cp_lineage *l = found.lineage; l < found.lineage + found.count; l++) {
        for (int step = 0; step < l->steps - 1; step++)
            ck_assert_int_ne(l->cluster[step], 3);
        ending += l->cluster[l->steps - 1] == 3;
    }
    ck_assert_int_eq(ending, 1);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_fork_has_two_lineages_on_one_clock);
    tcase_add_test(tests, no_lineage_runs_through_an_end);
}
