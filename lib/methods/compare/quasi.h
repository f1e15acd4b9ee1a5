/* Whether counts differ between two sides, with samples as the replicates: the quasi-likelihood
 * test of Lund et al. (2012).
 *
 * A feature's count in a sample has the mean
 *     m = size * exp(level of the sample's block + effect * side)
 * and the variance s (m + phi m^2). The dispersion phi is common to all features. Each has its
 * own s, estimated from its deviance and moderated by the others'. The statistic is the signed
 * root of the deviance that the effect saves, over s, and follows Student's t. */
#ifndef CP_COMPARE_QUASI_H
#define CP_COMPARE_QUASI_H

#include "base/arena.h"
#include "base/status.h"

/* Every block has samples of both sides. Unpaired samples are all in one block. */
typedef struct {
    int32_t samples, blocks;
    int32_t *side; /* 0 for the reference, else 1 */
    int32_t *block;
    double *size; /* positive */
} cp_design;

/* The number of samples on the side that has fewer. */
int32_t cp_replicates(const cp_design *design);

typedef struct {
    double log2_fold_change; /* with half a count added to a sample of mean size, so finite */
    double statistic, p;     /* NaN unless both sides have two samples */
} cp_effect;

/* counts[feature * samples + sample] in, an effect for each feature out. */
cp_status cp_quasi_test(cp_arena *arena, const double *counts, int64_t features,
                        const cp_design *design, cp_effect **effects);

/* Corrects the sizes, which must be the samples' totals, for the pull of features that change.
 * A sample's factor is the trimmed, precision-weighted mean ratio of its counts to those
 * expected from the features' mean shares. */
void cp_balance_sizes(cp_arena *arena, const double *counts, int64_t features, cp_design *design);

#endif
