/* Whether counts follow a design's last term, with samples as the replicates: the quasi-likelihood
 * test of Lund et al. (2012).
 *
 * A feature's count in a sample has the mean m of glm.h, and the variance s (m + phi m^2). The
 * dispersion phi follows abundance. Each feature has its own s, estimated from its deviance and
 * moderated by the others'. The statistic is the signed root of the deviance that the term saves,
 * over s, and follows Student's t. */
#ifndef CP_COMPARE_QUASI_H
#define CP_COMPARE_QUASI_H

#include "base/status.h"
#include "compare/design.h"
#include "linalg/matrix.h"

typedef struct {
    double log2_fold_change; /* always finite */
    double statistic, p;     /* NaN unless the design can give p-values */
} cp_effect;

/* True if both sides have two samples, and the terms leave a degree of freedom. */
bool cp_is_replicated(const cp_design *design);

/* counts[feature * samples + sample] and a reduced design in, an effect for each feature out.
 *
 * Unless it is NULL, `residuals` is zeroed and has a row for each feature. It gets the samples'
 * Pearson residuals. Those of further samples than it has columns are added in with random signs,
 * which keeps the correlation of two rows. */
cp_status cp_quasi_test(cp_arena *arena, const double *counts, int64_t features,
                        const cp_design *design, cp_effect **effects, const cp_dense *residuals);

/* Corrects the sizes, which must be the samples' totals, for the pull of features that change.
 * A sample's factor is the trimmed, precision-weighted mean ratio of its counts to those
 * expected from the features' mean shares. */
void cp_balance_sizes(cp_arena *arena, const double *counts, int64_t features, cp_design *design);

#endif
