/* The local inverse Simpson index (Korsunsky et al. 2019): the effective number of groups around
 * a cell, from 1 to the number of groups. */
#ifndef CP_EVALUATE_LISI_H
#define CP_EVALUATE_LISI_H

#include "base/names.h"
#include "graph/knn.h"

/* How many neighbours cp_lisi uses. */
#define CP_LISI_NEIGHBOURS(perplexity) (3 * (perplexity)-1)

/* A neighbour at distance d weighs exp(-beta d), with beta chosen for each cell so that the
 * weights have the given perplexity; that is lowered to a third of the cells if they are too few.
 * The index is one over the sum of the groups' squared shares of the weight. Fills lisi[s][cell]
 * for each of `count` groupings, in which every cell needs a group. */
void cp_lisi(cp_arena *arena, const cp_neighbours *near, int perplexity,
             const cp_labels *const *groupings, int count, double *const *lisi);

/* The harmonic mean of b and 1 - c, where b and c are the medians of the batch and label indices,
 * each scaled from its least value to its greatest. */
double cp_lisi_f1(cp_arena *arena, const double *batch, const double *label, int64_t cells);

/* Leaves `values` as they are; count > 0. */
double cp_median(cp_arena *arena, const double *values, int64_t count);

#endif
