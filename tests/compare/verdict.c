#include "compare/verdict.h"
#include "support/suite.h"

#include <string.h>

enum { TYPES = 6, GENES_A_TYPE = 10, GENES = TYPES * GENES_A_TYPE, MOST_CELLS = 2000 };

/* Cells of one type, on one side, that were put in one cluster. */
typedef struct {
    int cells, side, cluster, type;
} lot;

/* The verdict on cluster 0. Clusters 4 and 5 are shared. A type has 20 counts of its own genes
 * and 1 of the others; on side 1, every tenth gene is tripled. */
static cp_verdict judge(const lot *lots, int count, bool named)
{
    static const lot shared[] = {{200, 0, 4, 4}, {200, 1, 4, 4}, {200, 0, 5, 5}, {200, 1, 5, 5}};
    static const char *const digit[] = {"0", "1", "2", "3", "4", "5"};
    const char *side[MOST_CELLS], *cluster[MOST_CELLS];
    cp_sparse x = cp_sparse_new(test_arena, MOST_CELLS, GENES, (int64_t)MOST_CELLS * GENES);
    int64_t n = 0;
    for (int l = 0; l < count + CP_LENGTH(shared); l++) {
        const lot *own = l < count ? &lots[l] : &shared[l - count];
        for (int i = 0; i < own->cells; i++, n++) {
            side[n] = digit[own->side];
            cluster[n] = digit[own->cluster];
            x.start[n + 1] = (n + 1) * GENES;
            for (int g = 0; g < GENES; g++) {
                x.index[n * GENES + g] = g;
                x.value[n * GENES + g] =
                    (g / GENES_A_TYPE == own->type ? 20 : 1) * (own->side && g % 10 == 0 ? 3 : 1);
            }
        }
    }
    x.rows = n;
    cp_study study = {.clusters = cp_labels_from_text(test_arena, cluster, n, CP_NATURAL_ORDER),
                      .condition.labels =
                          cp_labels_from_text(test_arena, side, n, CP_NATURAL_ORDER),
                      .named = named,
                      .values = cp_rows_of(test_arena, &x),
                      .counts = true};
    study.source = study.condition;
    ck_assert_ok(cp_find_samples(test_arena, &study));
    ck_assert_ok(cp_sum_study(test_arena, &study));
    const cp_contrast contrast = cp_contrast_levels(test_arena, &study, 0, 1);
    return *cp_judge_clusters(test_arena, &study, &contrast, &CP_COMPARE_DEFAULTS);
}

#define JUDGE(named, ...) judge((lot[]){__VA_ARGS__}, CP_LENGTH(((lot[]){__VA_ARGS__})), named)

START_TEST(different_types_are_specific_and_one_type_left_apart_is_not)
{
    const cp_verdict own = JUDGE(false, {100, 1, 0, 0}, {100, 0, 1, 1});
    ck_assert_int_eq(own.standing, CP_SPECIFIC);
    ck_assert_int_eq(own.side, 1);
    const cp_verdict apart = JUDGE(false, {100, 1, 0, 0}, {100, 0, 1, 0});
    ck_assert_int_eq(apart.standing, CP_UNDETERMINED);
    ck_assert_ptr_nonnull(strstr(apart.evidence, "cluster 1"));
}
END_TEST

START_TEST(half_of_a_shared_type_is_not_specific_unless_the_user_named_it)
{
    ck_assert_int_eq(JUDGE(false, {50, 0, 0, 0}, {50, 0, 1, 0}, {100, 1, 1, 0}).standing,
                     CP_UNDETERMINED);
    ck_assert_int_eq(JUDGE(true, {50, 0, 0, 0}, {50, 0, 1, 0}, {100, 1, 1, 0}).standing,
                     CP_SPECIFIC);
}
END_TEST

START_TEST(a_few_cells_make_a_cluster_shared_only_if_they_are_its_type)
{
    ck_assert_int_eq(JUDGE(false, {100, 0, 0, 0}, {12, 1, 0, 0}).standing, CP_SHARED);
    ck_assert_int_eq(JUDGE(false, {100, 0, 0, 0}, {12, 1, 0, 1}).standing, CP_SPECIFIC);
    ck_assert_int_eq(JUDGE(false, {100, 0, 0, 0}, {2, 1, 0, 0}).standing, CP_SPECIFIC);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, different_types_are_specific_and_one_type_left_apart_is_not);
    tcase_add_test(tests, half_of_a_shared_type_is_not_specific_unless_the_user_named_it);
    tcase_add_test(tests, a_few_cells_make_a_cluster_shared_only_if_they_are_its_type);
}
