/* How far batches are mixed. Scores run from 0 to 1, higher is better, and NaN is undefined.
 * Every cell needs a batch and a label. */
#ifndef CP_EVALUATE_MIXING_H
#define CP_EVALUATE_MIXING_H

#include "base/names.h"
#include "base/random.h"
#include "base/status.h"
#include "graph/knn.h"

/* The share of the variance that lies between batches, in the top 50 principal components. It is
 * 0 if there is no variance. */
cp_status cp_batch_variance(cp_arena *arena, const cp_dense *points, const cp_labels *batches,
                            double *share);

/* Each is the mean over the labels that qualify of a score taken among one label's cells. */
typedef struct {
    /* The mean of 1 - |silhouette| with batches as groups. A label needs two batches, and two
     * cells in one of them. */
    double asw;
    /* The share of neighbourhoods whose batch counts a chi-squared test accepts at 5%. Their size
     * is a quarter of the label's mean batch, within 10 to 70, and they include their own cell. A
     * label needs two batches and over 10 cells. */
    double kbet;
} cp_label_mixing;

/* `sampler` is that of cp_silhouette. With it, both score at most 5,000 cells of a label. */
cp_label_mixing cp_mixing_by_label(cp_arena *arena, const cp_dense *points, const cp_labels *labels,
                                   const cp_labels *batches, cp_search search,
                                   const cp_random *sampler);

#endif
