#include "atac/background.h"
#include "support/suite.h"

#include <math.h>

START_TEST(the_weaker_of_two_overlapping_peaks_goes)
{
    cp_region item[] = {
        {"chr1", 1, 100, NULL, false},   {"chr1", 100, 200, NULL, false}, /* share a base */
        {"chr1", 201, 300, NULL, false},                                  /* touches */
        {"chr2", 50, 150, NULL, false},  {"chr2", 1, 900, NULL, false},   /* a tie */
        {"chr2", 400, 500, NULL, false},                                  /* inside too */
    };
    const double total[] = {1, 2, 1, 5, 5, 4};
    bool keep[] = {true, true, true, true, true, true};
    const bool expected[] = {false, true, true, false, true, false};
    ck_assert_int_eq(cp_drop_overlaps(test_arena, &(cp_regions){item, 6, 6}, total, keep), 3);
    ck_assert_mem_eq(keep, expected, sizeof keep);
}
END_TEST

/* Four peaks with GC 0.3 and one with 0.7 lie sqrt(5) standard deviations apart. With that
 * bandwidth the far node weighs exp(-1/2) of the own, however many peaks it holds. */
START_TEST(nodes_are_drawn_by_distance)
{
    enum { PEAKS = 5, DRAWS = 20000 };
    const double total[PEAKS] = {7, 7, 7, 7, 7}, gc[PEAKS] = {0.3, 0.3, 0.3, 0.3, 0.7};
    const cp_background_options options = {DRAWS, 50, sqrt(5)};
    const int32_t *drawn =
        cp_draw_backgrounds(test_arena, total, gc, PEAKS, &options, cp_random_seed(0, "nodes"));
    double share[PEAKS] = {0};
    for (int64_t d = 0; d < DRAWS; d++)
        share[drawn[d * PEAKS]] += 1.0 / DRAWS;
    const double far = exp(-0.5) / (1 + exp(-0.5));
    for (int p = 0; p < PEAKS; p++)
        ck_assert_double_eq_tol(share[p], p == 4 ? far : (1 - far) / 4, 0.012);
}
END_TEST

START_TEST(backgrounds_match_in_both_respects)
{
    enum { PEAKS = 3000, DRAWS = 2 };
    cp_random random = cp_random_seed(1, "peaks");
    double total[PEAKS], gc[PEAKS], total_gap = 0, gc_gap = 0, same = 0;
    for (int p = 0; p < PEAKS; p++) {
        const double level = cp_random_normal(&random);
        total[p] = exp(5 + level);
        gc[p] = 0.5 + 0.05 * (0.8 * level + 0.6 * cp_random_normal(&random));
    }
    const cp_background_options options = {DRAWS, 50, 0.1};
    const int32_t *drawn = cp_draw_backgrounds(test_arena, total, gc, PEAKS, &options, random);
    for (int p = 0; p < PEAKS; p++) {
        total_gap += fabs(log(total[drawn[p]] / total[p])) / PEAKS;
        gc_gap += fabs(gc[drawn[p]] - gc[p]) / 0.05 / PEAKS;
        same += drawn[p] == p ? 1.0 / PEAKS : 0;
    }
    /* Unmatched peaks would differ by 1.13 standard deviations. */
    ck_assert_double_lt(total_gap, 0.12);
    ck_assert_double_lt(gc_gap, 0.12);
    ck_assert_double_lt(same, 0.2);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_weaker_of_two_overlapping_peaks_goes);
    tcase_add_test(tests, nodes_are_drawn_by_distance);
    tcase_add_test(tests, backgrounds_match_in_both_respects);
}
