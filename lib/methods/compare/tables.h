/* A comparison as the rows that users read. */
#ifndef CP_COMPARE_TABLES_H
#define CP_COMPARE_TABLES_H

#include "compare/compare.h"

/* The cells and shares are the cluster's own, and the tests are its group's. */
typedef struct {
    const char *cluster, *status, *specific_to, *reference, *condition;
    int32_t cells_reference, cells_condition;
    double share_reference, share_condition, log2_fold_change, p, p_adjusted;
    int32_t genes_tested;
    double genes_up, genes_down; /* NaN without replicates */
    const char *evidence, *group, *contrast;
    int32_t residual_df;
} cp_cluster_change;

typedef struct {
    const char *cluster, *id, *name, *reference, *condition;
    double log2_fold_change, cpm_reference, cpm_condition, statistic, p, p_adjusted;
    const char *contrast;
} cp_gene_change;

typedef struct {
    const char *cluster, *contrast, *sample, *condition;
    double value; /* of a numeric condition, else NaN */
    int32_t cells;
    double share;
} cp_sample_share;

typedef struct {
    cp_cluster_change *cluster;
    cp_gene_change *gene;
    cp_sample_share *share;
    int64_t clusters, genes, shares;
    cp_dense residuals; /* a row for each gene */
} cp_changes;

/* A row for each cluster, for each group's samples, and for its genes by rising p or, with no
 * replicates, by falling size of the fold change. They do not point into `comparison`. The rows of
 * genes, and the residuals, may be released early. Those are padded with zeros to `width`. */
cp_changes cp_list_changes(cp_arena *arena, const cp_study *study, const cp_contrast *contrast,
                           const cp_comparison *comparison, double fdr, int64_t width);

#endif
