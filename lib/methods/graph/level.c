#include "graph/level.h"

enum { MERGE_TILE = 128 };

CP_VECTORISED static float weight_inside(const cp_leiden_level *level, int32_t node,
                                         const int32_t *group)
{
    const int32_t own = group[node], *index = level->index + level->start[node];
    const int32_t count = (int32_t)(level->end[node] - level->start[node]);
    const float *weight = level->weight + level->start[node];
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int32_t e = 0; e < count; e++)
        sum += weight[e] * (float)(group[index[e]] == own);
    return sum;
}

float cp_weight_inside(const cp_leiden_level *level, int32_t node, const int32_t *group)
{
    return weight_inside(level, node, group);
}

cp_leiden_level cp_level_merge(cp_arena *arena, const cp_leiden_level *level, const int32_t *part,
                               int32_t parts)
{
    const cp_members members = cp_group_members(arena, part, level->nodes, parts);
    int64_t *start = CP_NEW(arena, int64_t, parts + 1), *end = CP_RAW(arena, int64_t, parts);
    double *mass = CP_NEW(arena, double, parts);
    for (int32_t v = 0; v < level->nodes; v++) {
        start[part[v] + 1] += level->end[v] - level->start[v];
        mass[part[v]] += level->mass[v];
    }
    for (int32_t p = 0; p < parts; p++)
        start[p + 1] = start[p] + CP_MIN(start[p + 1], parts);
    /* Each tile packs its rows at the front of room enough for the worst case. The pages that
     * it leaves untouched cost nothing. */
    int32_t *index = CP_RAW(arena, int32_t, start[parts]);
    float *weight = CP_RAW(arena, float, start[parts]), *loose = CP_NEW(arena, float, parts);
#pragma omp parallel if (level->threaded)
    {
        cp_links l = cp_new_links(arena, parts);
#pragma omp for schedule(dynamic)
        for (int32_t first = 0; first < parts; first += MERGE_TILE) {
            int64_t at = start[first];
            for (int32_t p = first; p < CP_MIN(first + MERGE_TILE, parts); p++) {
                for (int64_t i = members.start[p]; i < members.start[p + 1]; i++) {
                    cp_prefetch_edges(level, members.item[CP_MIN(i + 2, level->nodes - 1)]);
                    cp_add_links(&l, level, members.item[i], part);
                }
                start[p] = at;
                for (; l.count > 0; l.count--) {
                    const int32_t other = l.touched[l.count - 1];
                    if (other != p) {
                        index[at] = other;
                        loose[p] += weight[at++] = l.weight[other];
                    }
                    l.weight[other] = 0;
                }
                end[p] = at;
            }
        }
    }
    const bool threaded = level->threaded && parts >= CP_LEAST_THREADED_LEVEL / 4;
    return (cp_leiden_level){parts, start,          end,     index, weight, mass,
                             loose, level->penalty, threaded};
}
