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
} cp_level;

/* Moves nodes one by one to the community that gains the most, until none gains. Communities
 * are numbers below level->nodes. */
void cp_level_move(cp_arena *arena, const cp_level *level, const int32_t *order,
                   int32_t *community);

/* Splits each community into well-connected parts, grown from single nodes. Returns each node's
 * part, a number below level->nodes. */
int32_t *cp_level_refine(cp_arena *arena, const cp_level *level, const int32_t *order,
                         const int32_t *community);

/* The level with a node for each part. The parts are numbered without gaps. */
cp_level cp_level_merge(cp_arena *arena, const cp_level *level, const int32_t *part, int32_t parts);

#endif
