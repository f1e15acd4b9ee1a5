/* The tests of one cluster's genes. */
#ifndef CP_COMPARE_GENES_H
#define CP_COMPARE_GENES_H

#include "compare/contrast.h"
#include "compare/quasi.h"

/* Columns of residuals: enough to estimate a gene set's correlation to within a third. */
enum { CP_MOST_RESIDUALS = 24 };

typedef struct {
    int64_t count;
    int32_t *feature; /* rising */
    cp_effect *effect;
    double *per_million[2]; /* on each side */
    cp_dense residuals;     /* see quasi.h */
    int32_t degrees;        /* of those; 0 without p-values */
} cp_gene_tests;

/* Tests the genes that are counted well enough, or if `like` is not NULL the ones that it has. With
 * too few samples that have the cluster, there are none. */
cp_status cp_test_genes(cp_arena *arena, const cp_study *study, const cp_contrast *contrast,
                        const cp_compare_options *options, const cp_sample_sums *sums,
                        int32_t cluster, const cp_gene_tests *like, cp_gene_tests *out);

#endif
