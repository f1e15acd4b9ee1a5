/* Plain measures of an integration, from each cell's nearest neighbours. */
#ifndef CP_REPORT_MIXING_H
#define CP_REPORT_MIXING_H

#include "graph/knn.h"

/* A set is a group of clusters that were matched to each other. */
typedef struct {
    const int32_t *batch;   /* of each cell */
    const int32_t *cluster; /* of each cell: within its batch, numbered across all batches; or -1 */
    const int32_t *set;     /* of each cluster: one of its members, itself if it has no match */
    int32_t clusters;
} cp_cell_origins;

/* Of the cells of one cluster. The shares are 0 if it has none. */
typedef struct {
    double cells;
    /* The share of their neighbours that are from other batches, and what it would be if the cells
     * of the set were shuffled. */
    double foreign, ideal;
} cp_cluster_mixing;

cp_cluster_mixing *cp_mix_clusters(cp_arena *arena, const cp_neighbours *near,
                                   const cp_cell_origins *cells);
/* Among neighbours from a cell's own batch, the share in its own cluster; NaN if there is none. */
double cp_faithful_share(const cp_neighbours *near, const cp_cell_origins *cells);

#endif
