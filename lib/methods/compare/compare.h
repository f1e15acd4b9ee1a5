/* One contrast, cluster by cluster: verdict, share and genes. */
#ifndef CP_COMPARE_COMPARE_H
#define CP_COMPARE_COMPARE_H

#include "compare/genes.h"
#include "compare/states.h"

/* Clusters are tested in groups: each alone, or together those that changed state. */
typedef struct {
    cp_verdict *verdict; /* for each cluster */
    cp_labels groups;    /* for each cluster */
    cp_sample_sums sums; /* by group */
    cp_effect *share;    /* for each group */
    double *share_adjusted;
    cp_gene_tests *genes;   /* for each group; none unless the study has counts */
    double *genes_adjusted; /* over all groups, one after another: users read them as one list */
    int64_t genes_tested;   /* the length of that list */
    bool at_equal_depth;    /* findings had to hold there too */
} cp_comparison;

/* The contrast must have passed cp_check_contrast. If the sides differ in depth, a p-value is the
 * greater of two: as the cells are, and at equal depth. A share that is clear there keeps its own.
 */
cp_status cp_compare(cp_arena *arena, const cp_study *study, const cp_contrast *contrast,
                     const cp_compare_options *options, cp_reference_profiles *reference,
                     cp_comparison *out);

#endif
