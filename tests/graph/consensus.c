#include "graph/consensus.h"

#include "base/random.h"
#include "graph/sets.h"
#include "linalg/blas.h"
#include "support/suite.h"

#include <string.h>

enum { ITEMS = 150, RUNS = 41 }; /* so many runs that no two steps of the linkage tie */

/* Items lie on a line, and each partition cuts it at random places. */
static cp_labels *cut_line(int64_t items, int runs, int cuts, uint64_t seed)
{
    cp_random random = cp_random_seed(seed, "line");
    cp_labels *partitions = CP_NEW(test_arena, cp_labels, runs);
    for (int r = 0; r < runs; r++) {
        int32_t *code = CP_NEW(test_arena, int32_t, items);
        for (int c = 0; c < cuts; c++)
            code[cp_random_below(&random, items)] = 1;
        for (int64_t i = 1; i < items; i++)
            code[i] += code[i - 1];
        partitions[r] = cp_labels_by_size(test_arena, code, items);
    }
    return partitions;
}

static cp_dense explicit_agreements(const cp_labels *partitions)
{
    const cp_dense matrix = cp_dense_new(test_arena, ITEMS, ITEMS);
    for (int r = 0; r < RUNS; r++)
        for (int i = 0; i < ITEMS * ITEMS; i++)
            matrix.value[i] +=
                (float)(partitions[r].code[i / ITEMS] == partitions[r].code[i % ITEMS]);
    return matrix;
}

/* Average linkage as defined: every step takes the means of the whole matrix afresh. */
static cp_labels explicit_linkage(const cp_dense *matrix, int clusters)
{
    int32_t *code = cp_identity(test_arena, ITEMS);
    for (int left = ITEMS; left > clusters; left--) {
        double *sum = CP_NEW(test_arena, double, 2L * ITEMS * ITEMS),
               *pairs = sum + 1L * ITEMS * ITEMS;
        for (int i = 0; i < ITEMS * ITEMS; i++) {
            sum[code[i / ITEMS] * ITEMS + code[i % ITEMS]] += matrix->value[i];
            pairs[code[i / ITEMS] * ITEMS + code[i % ITEMS]]++;
        }
        int best = -1;
        for (int i = 0; i < ITEMS * ITEMS; i++)
            if (i / ITEMS < i % ITEMS && pairs[i] > 0 &&
                (best < 0 || sum[i] / pairs[i] > sum[best] / pairs[best]))
                best = i;
        for (int i = 0; i < ITEMS; i++)
            code[i] = code[i] == best % ITEMS ? best / ITEMS : code[i];
        cp_release(sum);
    }
    return cp_labels_by_size(test_arena, code, ITEMS);
}

START_TEST(equals_the_explicit_matrix)
{
    /* Cuts that keep to a few places, each with its own chance, make groups of several items. */
    cp_random random = cp_random_seed((uint64_t)_i, "places");
    cp_labels *partitions = cut_line(15, RUNS, 4, (uint64_t)_i);
    int32_t place[ITEMS];
    for (int i = 0; i < ITEMS; i++)
        place[i] = (int32_t)cp_random_below(&random, 15);
    for (int r = 0; r < RUNS; r++) {
        int32_t code[ITEMS];
        for (int i = 0; i < ITEMS; i++)
            code[i] = partitions[r].code[place[i]];
        partitions[r] = cp_labels_by_size(test_arena, code, ITEMS);
    }
    const cp_consensus_options options = {.least_share = 0.04};
    cp_consensus_result found;
    ck_assert_ok(cp_consensus(test_arena, partitions, RUNS, &options, &found));

    const cp_dense matrix = explicit_agreements(partitions);
    float *value;
    ck_assert_ok(cp_eigen(test_arena, &matrix, ITEMS, &value, NULL));
    int clusters = 0;
    for (int i = 0; i < ITEMS; i++) {
        const double share = value[i] / (ITEMS * RUNS);
        ck_assert_double_eq_tol(i < found.values ? found.share[i] : 0, share, 1e-5);
        clusters += share > 0.04;
    }
    ck_assert_int_gt(clusters, 2);
    ck_assert_int_eq(found.chosen, clusters);
    const cp_labels expected = explicit_linkage(&matrix, clusters);
    ck_assert_mem_eq(found.clusters.code, expected.code, ITEMS * sizeof(int32_t));
}
END_TEST

START_TEST(a_given_number_keeps_a_group_too_small_for_a_singular_value)
{
    /* One run joins the first two of three types; the last item is alone in both. */
    int32_t fine[301], coarse[301];
    for (int i = 0; i < 301; i++) {
        fine[i] = i / 100;
        coarse[i] = CP_MAX(i / 100, 1);
    }
    const cp_labels partitions[] = {cp_labels_by_size(test_arena, fine, 301),
                                    cp_labels_by_size(test_arena, coarse, 301)};
    const cp_consensus_options options = {.least_share = 0.01, .clusters = _i ? 0 : 4};
    cp_consensus_result found;
    ck_assert_ok(cp_consensus(test_arena, partitions, 2, &options, &found));
    ck_assert_int_eq(found.chosen, 4 - _i);
    ck_assert_mem_eq(found.clusters.code, partitions[_i].code, sizeof fine);
}
END_TEST

START_TEST(many_small_groups_follow_the_majority)
{
    /* Each of the first 6,000 items is misplaced in one run, which makes over a thousand groups. */
    enum { COUNT = 20000, TYPES = 20 };
    cp_random random = cp_random_seed(0, "noise");
    cp_labels partitions[3];
    int32_t *code = CP_RAW(test_arena, int32_t, COUNT);
    for (int r = 0; r < 3; r++) {
        for (int i = 0; i < COUNT; i++)
            code[i] = i < 6000 && i % 3 == r ? (int32_t)cp_random_below(&random, TYPES) : i % TYPES;
        partitions[r] = cp_labels_by_size(test_arena, code, COUNT);
    }
    cp_consensus_result found;
    ck_assert_ok(cp_consensus(test_arena, partitions, 3, &(cp_consensus_options){.clusters = TYPES},
                              &found));
    for (int i = 0; i < COUNT; i++)
        ck_assert_int_eq(found.clusters.code[i], i % TYPES);
}
END_TEST

START_TEST(large_groups_may_be_linked_by_small_ones_alone)
{
    /* Sets of three items agree in all runs. A fourth item ties each set to the next in one. */
    enum { SETS = 400 };
    cp_labels partitions[3];
    int32_t code[4 * SETS];
    for (int r = 0; r < 3; r++) {
        for (int i = 0; i < 4 * SETS; i++)
            code[i] = (i / 4 + (r == 0 && i % 4 == 3)) % SETS;
        partitions[r] = cp_labels_by_size(test_arena, code, 4L * SETS);
    }
    cp_consensus_result found;
    ck_assert_ok(
        cp_consensus(test_arena, partitions, 3, &(cp_consensus_options){.clusters = SETS}, &found));
    ck_assert_mem_eq(found.clusters.code, partitions[1].code, sizeof code);
}
END_TEST

START_TEST(a_thousand_groups_make_runs_of_the_line)
{
    const cp_labels *partitions = cut_line(50000, 20, 60, 0);
    const cp_consensus_options options = {.least_share = 0.005};
    cp_consensus_result found;
    ck_assert_ok(cp_consensus(test_arena, partitions, 20, &options, &found));
    int runs = 1;
    for (int i = 1; i < 50000; i++)
        runs += found.clusters.code[i] != found.clusters.code[i - 1];
    ck_assert_int_gt(found.chosen, 10);
    ck_assert_int_eq(found.clusters.levels, runs);
}
END_TEST

START_TEST(partitions_past_the_limit_are_refused)
{
    const cp_labels *partitions = cut_line(100000, 5, 1000, 0);
    const cp_consensus_options options = {.least_share = 0.01};
    cp_consensus_result found;
    ck_assert_int_eq(cp_consensus(test_arena, partitions, 5, &options, &found), CP_FAILED);
    ck_assert_ptr_nonnull(strstr(cp_error(), "too fine"));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, equals_the_explicit_matrix, 0, 6);
    tcase_add_loop_test(tests, a_given_number_keeps_a_group_too_small_for_a_singular_value, 0, 2);
    tcase_add_test(tests, many_small_groups_follow_the_majority);
    tcase_add_test(tests, large_groups_may_be_linked_by_small_ones_alone);
    tcase_add_test(tests, a_thousand_groups_make_runs_of_the_line);
    tcase_add_test(tests, partitions_past_the_limit_are_refused);
}
