/* The tables of `compare` and `enrich`, divided by contrast and cluster. */
#ifndef CP_PLOT_RESULTS_H
#define CP_PLOT_RESULTS_H

#include "base/groups.h"
#include "plot/plot.h"

typedef struct {
    const char *name; /* "stim vs ctrl" */
    const char *reference, *condition;
} cp_plot_contrast;

/* What was compared. Text is "" where the design has no such part, or there is no comparison. */
typedef struct {
    const char *by, *clusters, *sample, *pair, *adjust;
    double fdr;
    cp_plot_contrast *contrast;
    int contrasts;
} cp_plot_design;

cp_status cp_get_plot_design(cp_block *block, cp_plot_design *out);

typedef struct {
    cp_plot_design design;
    cp_labels contrasts; /* of each row */
    cp_variable clusters;
    cp_crossing parts; /* by contrast, then by cluster */
    cp_members rows;   /* of each part */
} cp_plot_results;

/* `table` is a name such as CP_UNS_COMPARE_GENES. Only the contrast and the clusters that the
 * options ask for are in a part. */
cp_status cp_divide_results(const cp_plot *plot, const char *table, cp_plot_results *out);
/* For a table of markers, the sides are "this cluster" and "the other cells". */
cp_plot_contrast cp_part_contrast(const cp_plot_results *results, int32_t part);
const char *cp_part_cluster(const cp_plot_results *results, int32_t part);

/* The run of parts that have this contrast. */
void cp_find_parts(const cp_plot_results *results, const char *contrast, int32_t *first,
                   int32_t *count);

/* Fails, saying `none`, if there is no part to draw; or if there are too many. */
cp_status cp_check_parts(int32_t parts, const char *none);

#endif
