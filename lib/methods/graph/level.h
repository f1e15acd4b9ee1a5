/* The three steps of the Leiden method, on one level of its hierarchy. For leiden.c. */
#ifndef CP_GRAPH_LEVEL_H
#define CP_GRAPH_LEVEL_H

#include "base/names.h"
#include "base/random.h"

enum { CP_LEAST_THREADED_LEVEL = 20000 }; /* nodes */

/* A graph whose nodes stand for sets of the original ones. */
typedef struct {
    int32_t nodes;
    const int64_t *start, *end; /* of each node's edges, which are in no order */
    const int32_t *index;
    const float *weight;
    const double *mass; /* the sum of the rows of the node's members */
    const float *loose; /* the sum of its edges here, which leave out those inside it */
    /* Joining sets of mass a and b, with edges of weight w between them, raises the modularity
     * in proportion to w - penalty a b. */
    double penalty;
    bool threaded;
} cp_leiden_level;

/* Moves nodes one by one to the community that gains the most, until none gains or the rounds
 * are spent. Communities are numbers below level->nodes. */
void cp_level_move(cp_arena *arena, const cp_leiden_level *level, const int32_t *order, int rounds,
                   int32_t *community);

/* Splits each community into well-connected parts, grown from single nodes. Returns each node's
 * part, a number below level->nodes. */
int32_t *cp_level_refine(cp_arena *arena, const cp_leiden_level *level, const int32_t *order,
                         const int32_t *community);

/* The level with a node for each part. The parts are numbered without gaps. */
cp_leiden_level cp_level_merge(cp_arena *arena, const cp_leiden_level *level, const int32_t *part,
                               int32_t parts);

/* What the steps share. */

/* The weight from one node to each group that it touches. */
typedef struct {
    float *weight; /* zero between uses */
    int32_t *touched;
    int32_t count;
} cp_links;

CP_INLINE cp_links cp_new_links(cp_arena *arena, int32_t groups)
{
    return (cp_links){CP_NEW(arena, float, groups), CP_RAW(arena, int32_t, groups + 1), 0};
}

CP_INLINE void cp_add_links(cp_links *l, const cp_leiden_level *level, int32_t node,
                            const int32_t *group)
{
    int32_t count = l->count;
    for (int64_t e = level->start[node], end = level->end[node]; e < end; e++) {
        const int32_t g = group[level->index[e]];
        const float before = l->weight[g];
        l->touched[count] = g;
        count += before <= 0;
        l->weight[g] = before + level->weight[e];
    }
    l->count = count;
}

/* Nodes are visited at random, so their edges are asked for ahead of time. */
CP_INLINE void cp_prefetch_edges(const cp_leiden_level *level, int32_t node)
{
    for (int64_t e = level->start[node]; e < level->end[node]; e += 16) {
        __builtin_prefetch(level->index + e);
        __builtin_prefetch(level->weight + e);
    }
}

CP_INLINE void cp_clear_links(cp_links *l)
{
    while (l->count > 0)
        l->weight[l->touched[--l->count]] = 0;
}

/* The weight of the node's edges that stay in its own group. */
float cp_weight_inside(const cp_leiden_level *level, int32_t node, const int32_t *group);

#endif
