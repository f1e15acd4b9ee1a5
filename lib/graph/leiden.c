#include "graph/leiden.h"

#include "base/log.h"
#include "graph/level.h"
#include "graph/sets.h"

/* Renumbers groups, which are below `bound`, from 0 without gaps. Returns how many there are. */
static int32_t close_gaps(cp_arena *arena, int32_t *group, int32_t count, int32_t bound)
{
    int32_t *number = CP_NEW(arena, int32_t, bound), groups = 0;
    for (int32_t i = 0; i < count; i++) {
        if (number[group[i]] == 0)
            number[group[i]] = ++groups;
        group[i] = number[group[i]] - 1;
    }
    cp_release(number);
    return groups;
}

static cp_level first_level(cp_arena *arena, const cp_sparse *graph, double resolution)
{
    const int32_t n = (int32_t)graph->rows;
    const bool threaded = n >= CP_LEAST_THREADED_LEVEL;
    double *mass = CP_RAW(arena, double, n), total = 0;
    float *loose = CP_RAW(arena, float, n);
#pragma omp parallel for if (threaded)
    for (int32_t v = 0; v < n; v++) {
        double sum = 0;
#pragma omp simd reduction(+ : sum)
        for (int64_t e = graph->start[v]; e < graph->start[v + 1]; e++)
            sum += graph->value[e];
        mass[v] = sum;
        loose[v] = (float)sum;
    }
    for (int32_t v = 0; v < n; v++)
        total += mass[v];
    return (cp_level){.nodes = n,
                      .start = graph->start,
                      .end = graph->start + 1,
                      .index = graph->index,
                      .weight = graph->value,
                      .mass = mass,
                      .loose = loose,
                      .penalty = total > 0 ? resolution / total : 0,
                      .threaded = threaded};
}

/* Climbs from the first level until no two nodes join, and leaves in `result`, which also gives
 * the start, the node of the last level that holds each original one. A part grows only along
 * edges, so these are connected. */
static void iterate(cp_arena *arena, const cp_level *first, int32_t *result, cp_random random)
{
    cp_arena *scratch = cp_arena_new(arena);
    cp_level level = *first;
    int32_t *community = CP_COPY(scratch, int32_t, result, first->nodes);
    for (int32_t v = 0; v < first->nodes; v++)
        result[v] = v;
    for (;;) {
        int32_t *order = cp_identity(scratch, level.nodes);
        cp_random_shuffle(&random, order, level.nodes);
        cp_level_move(scratch, &level, order, community);
        close_gaps(scratch, community, level.nodes, level.nodes);
        int32_t *part = cp_level_refine(scratch, &level, order, community);
        const int32_t parts = close_gaps(scratch, part, level.nodes, level.nodes);
        if (parts == level.nodes)
            break;

        int32_t *above = CP_RAW(scratch, int32_t, parts);
        for (int32_t v = 0; v < level.nodes; v++)
            above[part[v]] = community[v];
        close_gaps(scratch, above, parts, level.nodes);
        for (int32_t v = 0; v < first->nodes; v++)
            result[v] = part[result[v]];
        community = above;
        level = cp_level_merge(scratch, &level, part, parts);
    }
    cp_arena_free(scratch);
}

cp_labels cp_leiden(cp_arena *arena, const cp_sparse *graph, double resolution, int iterations,
                    cp_random random)
{
    cp_arena *scratch = cp_arena_new(arena);
    const cp_level first = first_level(scratch, graph, resolution);
    int32_t *community = cp_identity(scratch, first.nodes);
    for (int i = 0; i < iterations; i++) {
        iterate(scratch, &first, community, cp_random_fork(&random, (uint64_t)i));
        cp_progress("finding communities", i + 1, iterations);
    }
    const cp_labels labels = cp_labels_by_size(arena, community, first.nodes);
    cp_arena_free(scratch);
    return labels;
}

double cp_modularity(const cp_sparse *graph, const cp_labels *communities, double resolution)
{
    cp_arena *scratch = cp_arena_new(NULL);
    const int32_t *code = communities->code;
    double *row = CP_RAW(scratch, double, graph->rows),
           *held = CP_RAW(scratch, double, graph->rows);
#pragma omp parallel for if (graph->rows >= CP_LEAST_THREADED_LEVEL)
    for (int64_t v = 0; v < graph->rows; v++) {
        double all = 0, same = 0;
        for (int64_t e = graph->start[v]; e < graph->start[v + 1]; e++) {
            all += graph->value[e];
            same += code[graph->index[e]] == code[v] ? graph->value[e] : 0;
        }
        row[v] = all;
        held[v] = same;
    }
    double *mass = CP_NEW(scratch, double, communities->levels), total = 0, inside = 0, squares = 0;
    for (int64_t v = 0; v < graph->rows; v++) {
        mass[code[v]] += row[v];
        total += row[v];
        inside += held[v];
    }
    for (int32_t c = 0; c < communities->levels; c++)
        squares += mass[c] * mass[c];
    cp_arena_free(scratch);
    return total > 0 ? inside / total - resolution * squares / (total * total) : 0;
}
