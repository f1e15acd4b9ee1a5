/* The metrics of the scMC paper for one embedding, and the ranking of several. man/judging.md
 * defines them. Higher is better, and NaN is undefined. */
#ifndef CP_EVALUATE_SCORES_H
#define CP_EVALUATE_SCORES_H

#include "base/names.h"
#include "base/random.h"
#include "base/status.h"
#include "linalg/matrix.h"

typedef enum {
    /* Batch removal. */
    CP_PCR_BATCH,
    CP_BATCH_ASW,
    CP_ILISI,
    CP_KBET,
    CP_CONNECTIVITY,
    /* Conservation of biology. */
    CP_LABEL_ASW,
    CP_ISOLATED_F1,
    CP_ISOLATED_SILHOUETTE,
    CP_CLISI,
    CP_NMI,
    CP_ARI,
    CP_JACCARD,
    CP_PURITY,
    CP_SILHOUETTE,
    CP_SPECIFICITY,
    CP_LISI_F1,
    /* Not ranked. */
    CP_AMI,
    CP_METRICS
} cp_metric;

const char *cp_metric_name(cp_metric metric);

typedef struct {
    int perplexity;
    int neighbours;   /* for specificity; and, the cell included, for the two graphs */
    int sample_above; /* cells, past which silhouettes and kBET are sampled */
    bool exact;       /* neither sample nor search approximately */
} cp_score_options;

#define CP_SCORE_DEFAULTS                                                                          \
    ((cp_score_options){.perplexity = 30, .neighbours = 20, .sample_above = 20000})

/* What is known of the cells. Each grouping covers every cell, and has no empty group. All but
 * the batches may be NULL. */
typedef struct {
    const cp_labels *batches, *labels;
    const cp_labels *clusters; /* NULL to seek them by Leiden */
    const bool *specific;      /* for each label; NULL for those in one batch only */
    double before;             /* cp_batch_variance of the uncorrected embedding, or 0 */
} cp_truth;

typedef struct {
    double value[CP_METRICS];
    bool attempted[CP_METRICS]; /* false if the metric needs what was not given */
    double *ilisi, *clisi;      /* for each cell, unscaled; or NULL */
    double *specificity;        /* for each label alone, NaN unless it is specific; or NULL */
    double resolution;          /* of the best Leiden clusters, or 0 */
    bool sampled;
} cp_scores;

/* `points` may be NULL, to judge the clusters alone. */
cp_status cp_score(cp_arena *arena, const cp_dense *points, const cp_truth *truth,
                   const cp_score_options *options, cp_random random, cp_scores *out);

typedef struct {
    double batch, biology, overall;
} cp_mean_ranks;

/* On each metric the best of the methods has rank `count` and the worst 1; ties share. A metric
 * that any method lacks counts for none. */
cp_mean_ranks cp_rank_method(const cp_scores *methods, int count, int method);

#endif
