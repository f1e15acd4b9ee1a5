/* How well clusters agree with known labels. */
#ifndef CP_EVALUATE_AGREEMENT_H
#define CP_EVALUATE_AGREEMENT_H

#include "base/names.h"

/* NMI and AMI divide by the mean of the two entropies. ARI and Jaccard count pairs of cells.
 * Identical partitions score 1 on all four, even where the formula is 0/0. Purity is the share
 * of cells that have their cluster's commonest label. */
typedef struct {
    double nmi, ari, jaccard, purity;
    double *f1; /* for each label, that of the cluster which fits it best */
} cp_agreement;

/* For both functions, every item needs a group on both sides and no group may be empty. */
cp_agreement cp_agree(cp_arena *arena, const cp_labels *labels, const cp_labels *clusters);
double cp_adjusted_mutual_information(cp_arena *arena, const cp_labels *labels,
                                      const cp_labels *clusters);

#endif
