/* Gives a cell the cluster whose pooled counts make its own the likeliest: multinomial naive Bayes.
 * It treats the cells of every sample alike, which a clustering of them need not have done. */
#ifndef CP_COMPARE_CLASSIFIER_H
#define CP_COMPARE_CLASSIFIER_H

#include "compare/sums.h"

typedef struct {
    int32_t *row;     /* for each feature, its row in the tables, or -1 if it is not used */
    cp_dense count;   /* a column for each cluster, smoothed */
    cp_dense log_of;  /* the logarithms of those */
    double *total;    /* of each column */
    float *log_cells; /* the prior */
} cp_count_classifier;

/* From the samples whose side is not negative. */
cp_count_classifier cp_fit_count_classifier(cp_arena *arena, const cp_sample_sums *sums,
                                            const int *side);

/* The cluster for `thinned`, which holds what is left of each entry of the one row of `cell`. The
 * cell is first taken out of `own`, the cluster that it was fitted in. `room` has a place for each
 * cluster. */
int32_t cp_classify_counts(const cp_count_classifier *classifier, const cp_sparse *cell,
                           const float *thinned, int32_t own, float *room);

#endif
