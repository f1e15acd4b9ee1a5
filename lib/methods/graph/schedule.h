/* When each edge pulls during a UMAP layout. For umap.c.
 *
 * An edge of weight w pulls in that share of the epochs. The pattern repeats after CP_PERIOD
 * epochs, so it is written out once: each point has a row of slots, in which a neighbour fills
 * w CP_PERIOD in a run (rounded up or down at random), and epoch t takes every CP_PERIOD-th slot
 * from t. Points with rows of like length are moved together as a lane group, one in each lane. */
#ifndef CP_GRAPH_SCHEDULE_H
#define CP_GRAPH_SCHEDULE_H

#include "base/random.h"
#include "linalg/matrix.h"

enum { CP_PERIOD = 12, CP_LANE_GROUP = 64 };

/* Points go by their places: place p is lane p % CP_LANE_GROUP of lane group p / CP_LANE_GROUP. */
typedef struct {
    int64_t lane_groups;
    int32_t *place; /* of each point; these are the places below the number of points */
    int64_t *start; /* of each lane group's slots */
    /* CP_LANE_GROUP places for each slot. A lane with nothing to do holds its own. */
    int32_t *partner;
} cp_schedule;

/* Weights are at most 1. The points of each of `regions` get adjoining places, so that a lane
 * group's partners stay in the cache if most are of its own region. */
cp_schedule cp_schedule_new(cp_arena *arena, const cp_sparse *graph, const int32_t *region,
                            int32_t regions, cp_random random);

#endif
