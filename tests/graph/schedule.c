#include "graph/schedule.h"

#include "graph/fuzzy.h"
#include "support/points.h"
#include "support/suite.h"

#include <math.h>

START_TEST(an_edge_pulls_in_its_share_of_the_epochs)
{
    const cp_dense points = random_blobs(test_arena, 300, 10, 3, 2);
    const cp_neighbours near = cp_knn(test_arena, &points, 14, CP_SEARCH_AUTO);
    const cp_sparse graph = cp_fuzzy_graph(test_arena, &near);
    int32_t region[300];
    for (int i = 0; i < 300; i++)
        region[i] = i % 3;
    const cp_schedule s = cp_schedule_new(test_arena, &graph, region, 3, cp_random_seed(0, "a"));
    double excess = 0;
    for (int i = 0; i < 300; i++) {
        const int32_t lane_group = s.place[i] / CP_LANE_GROUP, lane = s.place[i] % CP_LANE_GROUP;
        ck_assert_int_eq(s.place[i] / 100, region[i]);
        for (int64_t e = graph.start[i]; e < graph.start[i + 1]; e++) {
            double slots = 0;
            for (int64_t slot = s.start[lane_group]; slot < s.start[lane_group + 1]; slot++)
                slots += s.partner[slot * CP_LANE_GROUP + lane] == s.place[graph.index[e]];
            ck_assert_double_lt(fabs(slots - graph.value[e] * CP_PERIOD), 1);
            excess += slots - graph.value[e] * CP_PERIOD;
        }
    }
    ck_assert_double_lt(fabs(excess), 30); /* the rounding has no bias: its deviation is 7 */
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, an_edge_pulls_in_its_share_of_the_epochs);
}
