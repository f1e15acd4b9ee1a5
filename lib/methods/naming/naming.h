/* Naming clusters from lists of each cell type's marker genes. */
#ifndef CP_NAMING_NAMING_H
#define CP_NAMING_NAMING_H

#include "genesets/sets.h"
#include "markers/bimodal.h"

typedef struct {
    /* Below this a cluster is unknown. Types that a list lacks seldom reach it, since only the
     * widely expressed genes of some other type's markers are on in them. */
    double least_score;
    /* With all its negative markers on, a type keeps this share of its score. Ambient RNA and
     * doublets make a veto too harsh. */
    double spared;
    /* A lead of this much in score makes a type e times as likely. */
    double temperature;
} cp_naming_options;

#define CP_NAMING_DEFAULTS                                                                         \
    ((cp_naming_options){.least_score = 0.25, .spared = 0.3, .temperature = 0.06})

/* Fills in a cluster's counts per 10,000, whatever the target of normalize was. Among the cells
 * that have a gene the mean is taken of the logs, so that a few red cells do not speak for a
 * cluster. */
void cp_cluster_rates(const cp_sums *sums, int64_t genes, float *rate);

/* How far each gene is on in each cluster, from 0 to 1. `rates` has a row from
 * cp_cluster_rates for each cluster, and `cells` its size.
 *
 * A gene is off below a tenth of its highest cluster's rate, and fully on from two thirds of it. It
 * counts only as far as it stands above the clusters' lower quartile, or else is plentiful; so a
 * faint gene must be specific, and a sample of one type can still be named. */
cp_dense cp_marker_levels(cp_arena *arena, const cp_dense *rates, const int64_t *cells);

typedef struct {
    int32_t best, second; /* types; -1 if no more have a score above 0 */
    double score, second_score;
    bool known;        /* the best reaches least_score */
    double confidence; /* 0 if unknown */
} cp_cluster_name;

/* A name for each row of `levels`, which come from cp_marker_levels. `lists` is what `types` was
 * matched from.
 *
 * A type's score is the weighted mean level of its markers, lowered by its negative markers. Half
 * a marker that is off is added to each, so that a longer list wins a tie. A marker that the data
 * lack counts as off, times the share of all markers that they have: from a whole transcriptome it
 * was dropped for want of counts, but its absence from a panel says little.
 *
 * The confidence is the best type's share among all types and "none of them", times
 *     1 - (1 - k / (n + 1))^k
 * where the type lists n markers, measured or not, and k of them are on. k is the effective number
 * (Kish's), so a trace of a second marker adds little. Few genes belong to one type alone, so one
 * marker gives at most a half, and less the more its list asks for. */
cp_cluster_name *cp_name_clusters(cp_arena *arena, const cp_dense *levels,
                                  const cp_gene_lists *lists, const cp_gene_sets *types,
                                  const cp_naming_options *options);

#endif
