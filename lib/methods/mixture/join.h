/* Joining components into clusters.
 *
 * A real cell type is not one Dirichlet, so the likelihood gains more by splitting a large type
 * than by finding a small one. More components are therefore fitted than clusters are wanted, and
 * joined two at a time.
 *
 * Ward's rule, least added scatter, would keep the halves of a large type apart, since it weighs by
 * size. Joining the pair that touches most would let a few stray cells, which touch nothing, hold a
 * cluster. So the cost is Ward's, divided by the links between the two in the neighbour graph:
 *     n_a n_b / (n_a + n_b) |centre_a - centre_b|^2 / (links_ab + slack),
 * with sizes and links as shares of all cells and links. Among pairs with far fewer links than
 * `slack`, that is Ward's rule again.
 *
 * Once every join would cross a real divide, there are more kinds of cell than clusters, and links
 * mislead: two large types touch through their few doubtful cells more than a clump of doublets
 * touches anything. From there the pair is chosen by Ward's rule alone, which gives up the small
 * clusters first. */
#ifndef CP_MIXTURE_JOIN_H
#define CP_MIXTURE_JOIN_H

#include "graph/knn.h"

typedef struct {
    int components, clusters;
    int32_t *cluster; /* of each component; -1 for one that has no cell */
    /* NULL, or what is added to each component's score: minus infinity dissolves it. */
    double *bonus;
} cp_grouping;

/* Step 0 has a cluster for each component with cells, and each later step one fewer. */
typedef struct {
    int steps;
    cp_grouping *grouping;
    double *cost; /* of the join that led to each step */
} cp_joins;

/* `component` and `points` are those of every cell. The neighbours may be among the first few.
 * `variance` is the total of the points, and sets the scale of costs. */
cp_joins cp_join_components(cp_arena *arena, const int32_t *component, int components,
                            const cp_dense *points, const cp_neighbours *neighbours, double slack,
                            double variance);

/* The most that a join may cost when the number of clusters is free: a tenth of the second dearest,
 * which stands for a divide between types. The dearest may be one of another order, as between
 * lineages. The limit is never less than what it costs to mend a cut through mere noise. */
double cp_join_limit(const cp_joins *joins, double variance);
/* The step before the first join that costs more than `limit`. */
int cp_step_within(const cp_joins *joins, double limit);

/* For each cluster, the log of the sum of its components' exp(score). */
void cp_join_scores(const cp_grouping *grouping, const double *score, double *joined);

#endif
