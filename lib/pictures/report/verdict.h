/* Did the integration work? The answer rests on every cluster of every batch, matched or not.
 *
 * Mixing alone cannot tell: a wrong match mixes as well as a right one, and a missed match looks
 * like a type that one batch has. So the answer also rests on the doubt that the matching leaves,
 *     doubt = missed + weight * sqrt(misplaced).
 * Each cluster counts by its size, as n / (n + n0). With p its probability and f the share of its
 * neighbours from other batches, `missed` is the greatest p (1 - f) among unmatched clusters. And
 * `misplaced` is the share of neighbours that the correction is expected to have brought in from a
 * wrong type: the mean over clusters of (1 - p) times the rise in f, or 0 for an unmatched one. */
#ifndef CP_REPORT_VERDICT_H
#define CP_REPORT_VERDICT_H

#include "report/mixing.h"

#include <stdbool.h>

typedef struct {
    /* These two were chosen on cuts of labelled data: see man/plots.md. */
    double most_doubt, weight;
    /* n0 is the larger of these. Small clusters have noisy probabilities, and a large study has
     * many of them. */
    double half_cells, half_share;
    /* A cluster's mixing is f over what it should be. Under the first it lies apart. The mean
     * over all cells must reach the second for a yes. */
    double apart_mixing, least_mixing;
    double failed_mixing; /* a mean under this is a no */
    /* An unmatched cluster that lies apart counts below if its refused pair is this probable. */
    double likely_missed;
    /* The share of all cells that may lie apart for a yes, and for a partly. */
    double most_apart[2];
    /* The greatest fall in cp_faithful_share. Sound corrections stay under 0.08. */
    double most_blurring;
} cp_verdict_limits;

#define CP_VERDICT_LIMITS                                                                          \
    ((cp_verdict_limits){.most_doubt = 0.325,                                                      \
                         .weight = 2,                                                              \
                         .half_cells = 10,                                                         \
                         .half_share = 0.0025,                                                     \
                         .apart_mixing = 0.25,                                                     \
                         .least_mixing = 0.6,                                                      \
                         .failed_mixing = 0.35,                                                    \
                         .likely_missed = 0.4,                                                     \
                         .most_apart = {0.15, 0.5},                                                \
                         .most_blurring = 0.1})

typedef struct {
    cp_cluster_mixing mixing;
    double rise; /* in the share of foreign neighbours, through the correction */
    bool matched;
    double probability; /* of its best match; or if it has none, of its best refused pair */
} cp_cluster_evidence;

typedef enum {
    CP_MIXED_CLUSTER,    /* mixes with other batches, and nothing speaks against it */
    CP_OWN_CLUSTER,      /* of a type that no other batch has */
    CP_UNMIXED_CLUSTER,  /* matched, but still apart */
    CP_DOUBTFUL_CLUSTER, /* mixes on the strength of a doubtful match */
    CP_MISSED_CLUSTER,   /* has no match, though another batch may have its type */
    CP_STANDINGS
} cp_cluster_standing;

typedef enum { CP_VERDICT_YES, CP_VERDICT_PARTLY, CP_VERDICT_NO } cp_verdict_answer;
typedef enum {
    CP_APART_CAUSE,
    CP_UNMIXED_CAUSE,
    CP_BLURRED_CAUSE,
    CP_MISSED_CAUSE,
    CP_DOUBTFUL_CAUSE
} cp_verdict_cause;

typedef struct {
    cp_verdict_answer answer;
    cp_verdict_cause cause;        /* the main one, of any answer but yes */
    cp_cluster_standing *standing; /* of each cluster */
    double share[CP_STANDINGS];    /* of all cells */
    double apart; /* the share of all cells that lie apart, and perhaps should not */
} cp_integration_verdict;

/* `blurring` is the fall in cp_faithful_share that the correction caused. */
cp_integration_verdict cp_reach_verdict(cp_arena *arena, const cp_cluster_evidence *cluster,
                                        int32_t clusters, double blurring,
                                        const cp_verdict_limits *limits);

#endif
