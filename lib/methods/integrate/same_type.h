/* The probability that a cluster of one batch and a cluster of another are the same cell type.
 *
 * A gene's level y in a cluster is the log of its mean count, and d is the difference of y between
 * the two clusters, less its average. The gene's rise is how far y stands above the lowest cluster
 * of the same batch. A rise is measured within a batch, so it is free of the batch effect.
 *
 * Each cluster is a candidate for the one nearest to it in the other batch, by |d| on the genes
 * that vary between clusters. So one type may be several clusters. A candidate pair's log odds are
 * a weighted sum of five terms:
 *
 *   markers   How well each cluster attains the other's rises, mostly the few greatest: above 0 if
 *             it does, below 0 if not, and further from 0 the stronger the markers are. A shortfall
 *             that the other pairs show too is batch effect, and is forgiven.
 *   outliers  How far the most extreme d stand out from the spread of all d, on the side where they
 *             stand out less. Two types each have a few genes that the other lacks. A platform
 *             moves most genes, and a treatment mostly raises some. What many other pairs show
 *             is forgiven here too.
 *   support   The log of 1 + the number of pairs of other types that also correspond.
 *   mutual    1 if each cluster is the other's nearest.
 *   closeness How small the largest d are, on the side where they are smaller: above 0 if two types
 *             would differ by more. It stands in for the markers where a batch holds one type, or
 *             only related ones, and fades as the markers grow.
 *
 * Pairs that are not candidates have probability 0. */
#ifndef CP_INTEGRATE_SAME_TYPE_H
#define CP_INTEGRATE_SAME_TYPE_H

#include "integrate/group_profiles.h"

enum {
    CP_MARKER_TERM,
    CP_OUTLIER_TERM,
    CP_SUPPORT_TERM,
    CP_MUTUAL_TERM,
    CP_CLOSENESS_TERM,
    CP_MATCH_TERMS
};

typedef struct {
    /* Logistic regression on pairs of known type gave these six; see man/integration.md. */
    double intercept, weight[CP_MATCH_TERMS];
    /* Counts a cell that are added before the log, so that rare genes give no large fold change. */
    double pseudocount;
    /* The variance of d that even replicates have, so that no gene counts as exact. */
    double least_variance;
    /* The root of the share of its markers that a partner may lack, for a term of 0. */
    double neutral_shortfall;
    /* An outlier counts this much more where it is a marker, as those seldom are technical. */
    double marker_outlier;
    /* The distance at which one type and two are as likely, for a closeness of 0. */
    double neutral_distance;
    /* Closeness counts 1/e as much where the markers' weights sum to this, as those of a few that
     * rise tenfold do. */
    double telling_markers;
    /* The best expressed genes are compared. More add noise, and time. */
    int genes;
} cp_match_model;

#define CP_MATCH_MODEL                                                                             \
    ((cp_match_model){.intercept = 1.3,                                                            \
                      .weight = {1.8, -4.5, 2.0, 0.5, 4.0},                                        \
                      .pseudocount = 0.1,                                                          \
                      .least_variance = 0.03,                                                      \
                      .neutral_shortfall = 0.38,                                                   \
                      .marker_outlier = 0.5,                                                       \
                      .neutral_distance = 1,                                                       \
                      .telling_markers = 40,                                                       \
                      .genes = 1500})

typedef struct {
    int32_t group[2]; /* a row of each side's profiles */
    float probability, term[CP_MATCH_TERMS];
    float similarity; /* the cosine of how the two stand out in their batches, from 0 to 1 */
} cp_type_pair;

/* The candidate pairs, and their number. `a` and `b` have the same genes, and hold all the groups
 * of their batches. A group with no cells is in no pair. */
int64_t cp_score_type_pairs(cp_arena *arena, const cp_group_profiles *a, const cp_group_profiles *b,
                            const cp_match_model *model, cp_type_pair **out);

/* The same as probabilities, with a row for each group of `a` and a column for each of `b`. */
cp_dense cp_same_type(cp_arena *arena, const cp_group_profiles *a, const cp_group_profiles *b,
                      const cp_match_model *model);

#endif
