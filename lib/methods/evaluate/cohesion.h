/* Whether each label's cells stay together, and apart from the rest. Every cell needs a label. */
#ifndef CP_EVALUATE_COHESION_H
#define CP_EVALUATE_COHESION_H

#include "base/names.h"
#include "graph/knn.h"

/* The first k of each point's neighbours, or all if it has fewer. */
cp_neighbours cp_nearest_few(cp_arena *arena, const cp_neighbours *near, int k);

/* Joins each cell to its neighbours of the same label. Gives the mean over labels of the share of
 * their cells that lie in their largest component. */
double cp_connectivity(cp_arena *arena, const cp_neighbours *near, const cp_labels *labels);

/* Over the cells of the flagged labels, the median share of their first k neighbours that have such
 * a label too. NaN if that is no cell or every cell. */
double cp_specificity(cp_arena *arena, const cp_neighbours *near, int k, const cp_labels *labels,
                      const bool *flagged);

#endif
