/* Genes that change along a lineage. */
#ifndef CP_TRAJECTORY_TRENDS_H
#define CP_TRAJECTORY_TRENDS_H

#include "linalg/rows.h"
#include "trajectory/lineages.h"

typedef struct {
    const char *pattern; /* rises, falls, peaks or dips */
    double peak_time;    /* the mean time of the stage where the gene is highest */
    double change;       /* the mean value there, less that of the lowest stage */
    double explained;    /* the stages' share of the variance within batches */
    double p;            /* NaN if the gene does not vary */
} cp_trend;

/* The lineage's cells are cut by time into ten stages of equal size, or fewer to leave ten cells in
 * each. Every column of `values` gets the F test of the stage in the linear model
 *     value ~ batch + stage,
 * so a gene that differs only between batches has no trend. `values` and `batches` cover all cells,
 * on the lineage or not. */
cp_status cp_find_trends(cp_arena *arena, const cp_rows *values, const cp_labels *batches,
                         const cp_lineage *lineage, cp_trend **out);

#endif
