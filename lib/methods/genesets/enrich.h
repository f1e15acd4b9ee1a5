/* Whether a gene set stands out among the genes that were tested.
 *
 * Genes of one pathway rise and fall together, so they are fewer independent witnesses than their
 * number. Both tests inflate a set's variance by 1 + (genes - 1) * their mean correlation, as
 * limma's camera does (Wu and Smyth 2012). */
#ifndef CP_GENESETS_ENRICH_H
#define CP_GENESETS_ENRICH_H

#include "genesets/sets.h"
#include "linalg/matrix.h"

/* One cluster's results, a row for each gene that was tested. */
typedef struct {
    int64_t count;
    const int32_t *row_of; /* for each feature, or -1 */
    const char *const *name;
    const double *log2_fold_change;
    /* For cp_test_shifts, z scores or else fold changes. For cp_test_overlaps, positive for the
     * genes of the list, by their strength, and 0 for the rest. */
    const double *score;
    const cp_dense *residuals; /* the samples'; used if there are degrees */
    double degrees;
} cp_gene_results;

typedef struct {
    const char *cluster, *set, *contrast, *direction;
    int32_t genes;
    double statistic, log2_fold_change, correlation, p, p_adjusted;
    const char *top_genes;
} cp_enrichment;

/* Start from {0}. */
typedef struct {
    cp_enrichment *item;
    int64_t count, capacity;
} cp_enrichments;

/* Each appends, best first, a copy of `model` for every set with `least_genes` tested. */

/* Compares the set's mean score with that of the other genes, by a two-sided t test. Correlations
 * come from the residuals; without any there is a statistic but no p-value. */
void cp_test_shifts(cp_arena *arena, const cp_gene_results *genes, const cp_gene_sets *sets,
                    int least_genes, cp_enrichment model, cp_enrichments *out);
/* Asks whether the list has more of the set than chance would, by the hypergeometric tail at
 * camera's usual correlation. The model gives the direction. */
void cp_test_overlaps(cp_arena *arena, const cp_gene_results *genes, const cp_gene_sets *sets,
                      int least_genes, cp_enrichment model, cp_enrichments *out);

#endif
