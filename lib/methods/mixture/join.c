#include "mixture/join.h"

#include <math.h>

/* For each unit of the points' variance: what it costs to mend a cut through mere noise, and a cost
 * that only a join of unlike cells reaches. Results change little from 8 to 20. */
#define COST_OF_NOISE 0.5
#define COST_OF_A_DIVIDE 14.0
/* See cp_join_limit. */
#define SHARE_OF_SECOND 0.1

/* The clusters so far. Each goes by the number of its first component. */
typedef struct {
    int count;
    int32_t *root; /* of each component, or -1 */
    double *size;  /* 0 for a number that is not in use */
    double *links; /* count by count: the share of links that go from one to the other */
    cp_dense centres;
} forest;

static forest plant(cp_arena *arena, const int32_t *component, int count, const cp_dense *points,
                    const cp_neighbours *neighbours)
{
    const forest trees = {
        .count = count,
        .root = CP_RAW(arena, int32_t, count),
        .size = CP_NEW(arena, double, count),
        .links = CP_NEW(arena, double, (int64_t)count *count),
        .centres = cp_group_means(arena, points, component, count),
    };
    for (int64_t j = 0; j < points->rows; j++)
        trees.size[component[j]] += 1.0 / (double)points->rows;
    for (int a = 0; a < count; a++)
        trees.root[a] = trees.size[a] > 0 ? a : -1;
    const int64_t links = neighbours->rows * neighbours->k;
    for (int64_t at = 0; at < links; at++)
        trees.links[component[at / neighbours->k] * count + component[neighbours->index[at]]] +=
            1.0 / (double)links;
    return trees;
}

static double added_scatter(const forest *trees, int a, int b)
{
    const double distance = cp_squared_distance(cp_row(&trees->centres, a),
                                                cp_row(&trees->centres, b), trees->centres.cols);
    return distance / (1 / trees->size[a] + 1 / trees->size[b]);
}

static void absorb(const forest *trees, int a, int b)
{
    const int count = trees->count;
    const float share = (float)(trees->size[b] / (trees->size[a] + trees->size[b]));
    float *centre = cp_row(&trees->centres, a);
    for (int64_t d = 0; d < trees->centres.cols; d++)
        centre[d] += share * (cp_row(&trees->centres, b)[d] - centre[d]);
    trees->size[a] += trees->size[b];
    trees->size[b] = 0;
    for (int c = 0; c < count; c++) {
        trees->links[a * count + c] += trees->links[b * count + c];
        trees->links[b * count + c] = 0;
    }
    for (int c = 0; c < count; c++) {
        trees->links[c * count + a] += trees->links[c * count + b];
        trees->links[c * count + b] = 0;
        if (trees->root[c] == b)
            trees->root[c] = a;
    }
}

typedef struct {
    int a, b;
    double scatter, cost;
} pair;

/* Returns the cost. There must be two clusters. */
static double join_next(const forest *trees, double slack, double divide)
{
    pair cheapest = {.cost = INFINITY}, by_ward = {.scatter = INFINITY};
    for (int a = 0; a < trees->count; a++)
        for (int b = a + 1; b < trees->count; b++) {
            if (trees->size[a] == 0 || trees->size[b] == 0)
                continue;
            const double scatter = added_scatter(trees, a, b);
            const double links =
                trees->links[a * trees->count + b] + trees->links[b * trees->count + a];
            const pair these = {a, b, scatter, scatter / (links + slack)};
            if (these.cost < cheapest.cost)
                cheapest = these;
            if (these.scatter < by_ward.scatter)
                by_ward = these;
        }
    const pair chosen = cheapest.cost > divide ? by_ward : cheapest;
    absorb(trees, chosen.a, chosen.b);
    return chosen.cost;
}

static cp_grouping grouping_of(cp_arena *arena, const forest *trees)
{
    cp_grouping grouping = {trees->count, 0, CP_RAW(arena, int32_t, trees->count), NULL};
    for (int a = 0; a < trees->count; a++) {
        const int32_t root = trees->root[a];
        grouping.cluster[a] = root == a  ? grouping.clusters++
                              : root < 0 ? -1
                                         : grouping.cluster[root];
    }
    return grouping;
}

cp_joins cp_join_components(cp_arena *arena, const int32_t *component, int components,
                            const cp_dense *points, const cp_neighbours *neighbours, double slack,
                            double variance)
{
    const forest trees = plant(arena, component, components, points, neighbours);
    cp_joins joins = {
        .grouping = CP_NEW(arena, cp_grouping, components),
        .cost = CP_NEW(arena, double, components),
    };
    for (;;) {
        const int step = joins.steps++;
        joins.grouping[step] = grouping_of(arena, &trees);
        if (joins.grouping[step].clusters == 1)
            return joins;
        joins.cost[step + 1] = join_next(&trees, slack, COST_OF_A_DIVIDE * variance);
    }
}

double cp_join_limit(const cp_joins *joins, double variance)
{
    double dearest = 0, second = 0;
    for (int step = 1; step < joins->steps; step++) {
        second = fmax(second, fmin(dearest, joins->cost[step]));
        dearest = fmax(dearest, joins->cost[step]);
    }
    return fmax(SHARE_OF_SECOND * second, COST_OF_NOISE * variance);
}

int cp_step_within(const cp_joins *joins, double limit)
{
    int step = 0;
    while (step + 1 < joins->steps && joins->cost[step + 1] <= limit)
        step++;
    return step;
}

void cp_join_scores(const cp_grouping *grouping, const double *score, double *joined)
{
    for (int c = 0; c < grouping->clusters; c++)
        joined[c] = -INFINITY;
    for (int k = 0; k < grouping->components; k++) {
        double *sum = &joined[grouping->cluster[k]];
        const double own = score[k] + (grouping->bonus ? grouping->bonus[k] : 0);
        const double gap = fabs(*sum - own), negligible = 40;
        *sum = fmax(*sum, own) + (gap < negligible ? log1p(exp(-gap)) : 0);
    }
}
