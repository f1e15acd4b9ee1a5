/* From the posteriors of components to what is said of each cell. */
#ifndef CP_MIXTURE_ASSIGN_H
#define CP_MIXTURE_ASSIGN_H

#include "base/names.h"
#include "mixture/em.h"
#include "mixture/grouping.h"

/* Stands for infinity, as the log-odds of a cluster that has no rival. */
#define CP_SURE_LOG_ODDS 700.0

typedef struct {
    cp_grouping grouping; /* of every component, with the clusters' final numbers */
    cp_labels clusters;   /* by falling size */
    int32_t *component;   /* each cell's likeliest within its cluster */
    /* Cells by clusters. A cluster's probability p is the sum of its components' posteriors, and
     * its log-odds ln(p / (1 - p)) are exact even where p rounds to 0 or 1. */
    cp_dense probabilities, all_log_odds;
    double *probability, *log_odds; /* of each cell's own cluster */
    bool *vague;                    /* the cells with the lowest log-odds */
} cp_assignment;

/* A component in no cluster goes to the one whose cells give it the most posterior, and so does
 * each one of a cluster that wins no cell. */
cp_assignment cp_assign_cells(cp_arena *arena, const cp_fit *fit, const cp_grouping *grouping,
                              double vague_share);

#endif
