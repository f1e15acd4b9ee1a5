/* One condition against the reference, cluster by cluster: verdict, share and genes. */
#ifndef CP_COMPARE_COMPARE_H
#define CP_COMPARE_COMPARE_H

#include "compare/study.h"

typedef struct {
    const char *cluster, *status, *specific_to, *reference, *condition;
    int32_t cells_reference, cells_condition;
    double share_reference, share_condition, log2_fold_change, p, p_adjusted;
    int32_t genes_tested;
    double genes_up, genes_down; /* NaN without replicates */
    const char *evidence;
} cp_cluster_change;

typedef struct {
    const char *cluster, *id, *name, *reference, *condition;
    double log2_fold_change, cpm_reference, cpm_condition, statistic, p, p_adjusted;
} cp_gene_change;

/* Start from {0}. */
typedef struct {
    cp_cluster_change *cluster;
    cp_gene_change *gene;
    int64_t clusters, cluster_capacity, genes, gene_capacity;
} cp_changes;

/* Appends a row for each cluster, and its genes by rising p or, with no replicates, by falling
 * size of the fold change. Genes are tested only if the study has counts. */
cp_status cp_compare(cp_arena *arena, const cp_study *study, cp_contrast contrast,
                     const cp_compare_options *options, cp_changes *changes);

#endif
