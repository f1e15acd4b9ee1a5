#include "graph/leiden.h"

#include "base/log.h"
#include "graph/level.h"
#include "graph/sets.h"

#include <limits.h>
#include <math.h>

/* A large level outgrows the cache, so it is visited in runs of nodes whose edges lie side by
 * side. It gets few rounds of moves: its communities grow only at their borders, and the levels
 * above finish that work far sooner. */
enum { LEAST_LARGE = 20000, LARGE_RUN = 32, LARGE_ROUNDS = 3 };
/* Of the modularity. After an iteration that gains less, a large graph is left as it is. */
static const double least_progress = 1e-4;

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

static cp_leiden_level first_level(cp_arena *arena, const cp_sparse *graph, double resolution)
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
    return (cp_leiden_level){.nodes = n,
                             .start = graph->start,
                             .end = graph->start + 1,
                             .index = graph->index,
                             .weight = graph->value,
                             .mass = mass,
                             .loose = loose,
                             .penalty = total > 0 ? resolution / total : 0,
                             .threaded = threaded};
}

/* Runs of `length` consecutive nodes, in random order. */
static int32_t *visiting_order(cp_arena *arena, int32_t nodes, int32_t length, cp_random *random)
{
    const int32_t runs = (nodes + length - 1) / length;
    int32_t *run = cp_identity(arena, runs), *order = CP_RAW(arena, int32_t, nodes);
    cp_random_shuffle(random, run, runs);
    for (int32_t r = 0, at = 0; r < runs; r++)
        for (int32_t v = run[r] * length; v < CP_MIN((run[r] + 1) * length, nodes); v++)
            order[at++] = v;
    cp_release(run);
    return order;
}

/* Climbs from the first level until no two nodes join, and leaves in `result`, which also gives
 * the start, the node of the last level that holds each original one. A part grows only along
 * edges, so these are connected. */
static void iterate(cp_arena *arena, const cp_leiden_level *first, int32_t *result,
                    cp_random random)
{
    cp_arena *scratch = cp_arena_new(arena);
    cp_leiden_level level = *first;
    int32_t *community = CP_COPY(scratch, int32_t, result, first->nodes);
    for (int32_t v = 0; v < first->nodes; v++)
        result[v] = v;
    for (;;) {
        const bool large = level.nodes >= LEAST_LARGE;
        const int32_t *order = visiting_order(scratch, level.nodes, large ? LARGE_RUN : 1, &random);
        cp_level_move(scratch, &level, order, large ? LARGE_ROUNDS : INT_MAX, community);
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
    const cp_leiden_level first = first_level(scratch, graph, resolution);
    int32_t *community = cp_identity(scratch, first.nodes);
    double reached = -INFINITY;
    for (int i = 0; i < iterations; i++) {
        iterate(scratch, &first, community, cp_random_fork(&random, (uint64_t)i));
        cp_progress("finding communities", i + 1, iterations);
        if (first.nodes < LEAST_LARGE || iterations <= 2)
            continue;
        const double before = reached;
        const cp_labels so_far = {.count = first.nodes, .levels = first.nodes, .code = community};
        reached = cp_modularity(graph, &so_far, resolution);
        if (reached - before < least_progress)
            break;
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
