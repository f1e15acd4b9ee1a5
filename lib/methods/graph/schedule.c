#include "graph/schedule.h"

#include "base/names.h"

/* Walks the slots of point i, whose rounding is set by `phase`, and returns how many there are.
 * With `lane` NULL it only counts. */
static int32_t fill_lane(const cp_sparse *graph, int64_t i, double phase, const int32_t *place,
                         int32_t *lane)
{
    int64_t slot = 0;
    for (int64_t e = graph->start[i]; e < graph->start[i + 1]; e++) {
        phase += graph->value[e] * CP_PERIOD;
        for (; lane && slot < (int64_t)phase; slot++)
            lane[slot * CP_LANE_GROUP] = place[graph->index[e]];
    }
    return (int32_t)phase;
}

cp_schedule cp_schedule_new(cp_arena *arena, const cp_sparse *graph, const int32_t *region,
                            int32_t regions, cp_random random)
{
    const int64_t n = graph->rows, lane_groups = (n + CP_LANE_GROUP - 1) / CP_LANE_GROUP;
    cp_arena *scratch = cp_arena_new(arena);
    double *phase = CP_RAW(scratch, double, n);
    int32_t *length = CP_RAW(scratch, int32_t, n), longest = 0;
#pragma omp parallel for reduction(max : longest) if (n > 4096)
    for (int64_t i = 0; i < n; i++) {
        cp_random own = cp_random_fork(&random, (uint64_t)i);
        phase[i] = cp_random_uniform(&own);
        length[i] = fill_lane(graph, i, phase[i], NULL, NULL);
        longest = CP_MAX(longest, length[i]);
    }
    const int32_t *by_length = cp_group_members(scratch, length, n, longest + 1).item;
    int32_t *code = CP_RAW(scratch, int32_t, n);
    for (int64_t p = 0; p < n; p++)
        code[p] = region[by_length[p]];
    int32_t *point = cp_group_members(scratch, code, n, regions).item;

    cp_schedule s = {lane_groups, CP_RAW(arena, int32_t, n),
                     CP_NEW(arena, int64_t, lane_groups + 1), NULL};
    for (int32_t p = 0; p < n; p++) {
        point[p] = by_length[point[p]];
        s.place[point[p]] = p;
        const int32_t q = p / CP_LANE_GROUP;
        s.start[q + 1] = CP_MAX(s.start[q + 1], s.start[q] + length[point[p]]);
    }
    s.partner = CP_RAW(arena, int32_t, s.start[lane_groups] * CP_LANE_GROUP);
#pragma omp parallel for schedule(dynamic, 16) if (n > 4096)
    for (int64_t q = 0; q < lane_groups; q++) {
        int32_t *slots = s.partner + s.start[q] * CP_LANE_GROUP;
        for (int64_t at = 0; at < (s.start[q + 1] - s.start[q]) * CP_LANE_GROUP; at++)
            slots[at] = (int32_t)(q * CP_LANE_GROUP + at % CP_LANE_GROUP);
        for (int64_t p = q * CP_LANE_GROUP; p < CP_MIN((q + 1) * CP_LANE_GROUP, n); p++)
            fill_lane(graph, point[p], phase[point[p]], s.place, slots + p % CP_LANE_GROUP);
    }
    cp_arena_free(scratch);
    return s;
}
