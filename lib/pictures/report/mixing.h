/* Two plain measures of an integration, from each cell's nearest neighbours. */
#ifndef CP_REPORT_MIXING_H
#define CP_REPORT_MIXING_H

#include "graph/knn.h"

/* For each cell. A set is a group of clusters that were matched to each other. */
typedef struct {
    const int32_t *batch;
    const int32_t *cluster; /* within its batch, numbered across all batches; or -1 */
    const int32_t *set;     /* -1 if its cluster has no match */
} cp_cell_origins;

/* Each is NaN if no cell qualifies. */
typedef struct {
    /* Among the neighbours of cells in a set: the share from other batches, and what it would be
     * if the cells of each set were shuffled. */
    double foreign, ideal;
    /* Among neighbours from a cell's own batch: the share in its own cluster. */
    double faithful;
} cp_neighbour_shares;

cp_neighbour_shares cp_share_neighbours(cp_arena *arena, const cp_neighbours *near,
                                        const cp_cell_origins *cells);

#endif
