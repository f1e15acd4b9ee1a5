#include "integrate/align.h"

#include "support/matrices.h"
#include "support/points.h"
#include "support/suite.h"

enum { GROUPS = 5, CELLS = 300 * GROUPS, DIMS = 4 };

/* Two types in both batches, with opposite offsets, which no shift of a whole batch removes.
 * The last group is a type that only B has. */
static const struct {
    const char *batch;
    float centre[DIMS];
} groups[GROUPS] = {{"A", {30, 0, 0, 2}},
                    {"B", {30, 0, 0, -2}},
                    {"A", {0, 30, 0, -2}},
                    {"B", {0, 30, 0, 2}},
                    {"B", {0, 0, 30, 0}}};

typedef struct {
    cp_dense before, after;
    int32_t group[CELLS];
} outcome;

static outcome align_groups(int matched_groups, bool anchored)
{
    outcome o = {.before = random_blobs(test_arena, CELLS, DIMS, 1, 0)};
    const char *batch[CELLS];
    bool matched[CELLS];
    for (int i = 0; i < CELLS; i++) {
        o.group[i] = i % GROUPS;
        batch[i] = groups[i % GROUPS].batch;
        matched[i] = i % GROUPS < matched_groups;
        for (int d = 0; d < DIMS; d++)
            cp_row(&o.before, i)[d] += groups[i % GROUPS].centre[d];
    }
    const cp_labels batches = cp_labels_from_text(test_arena, batch, CELLS, CP_FIRST_SEEN);
    cp_align_options options = CP_ALIGN_DEFAULTS;
    options.anchored = anchored;
    o.after = cp_align(test_arena, &o.before, &batches, matched, &options, cp_random_seed(0, ""));
    return o;
}

/* How far a group's mean now is from `target`. */
static float miss(const outcome *o, int group, const float *target)
{
    const cp_dense means = cp_group_means(test_arena, &o->after, o->group, GROUPS);
    return sqrtf(cp_squared_distance(cp_row(&means, group), target, DIMS));
}

START_TEST(matched_types_meet_half_way_and_the_other_stays)
{
    const outcome o = align_groups(4, false);
    for (int g = 0; g < GROUPS; g++) {
        const float *centre = groups[g].centre;
        ck_assert_float_lt(miss(&o, g, (float[]){centre[0], centre[1], centre[2], 0}), 0.8);
    }
}
END_TEST

START_TEST(an_anchor_stays_and_the_other_batch_comes_to_it)
{
    const outcome o = align_groups(4, true);
    ck_assert_mem_eq(o.before.value, o.after.value, DIMS * sizeof(float));
    ck_assert_float_lt(miss(&o, 1, groups[0].centre), 2);
    ck_assert_float_lt(miss(&o, 3, groups[2].centre), 2);
}
END_TEST

START_TEST(unmatched_cells_exert_no_pull)
{
    const outcome some = align_groups(2, false), none = align_groups(0, false);
    ck_assert_float_lt(miss(&some, 2, groups[2].centre), 0.3);
    ck_assert_float_lt(miss(&some, 3, groups[3].centre), 0.3);
    ck_assert_double_eq(largest_difference(&none.before, &none.after), 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, matched_types_meet_half_way_and_the_other_stays);
    tcase_add_test(tests, an_anchor_stays_and_the_other_batch_comes_to_it);
    tcase_add_test(tests, unmatched_cells_exert_no_pull);
}
