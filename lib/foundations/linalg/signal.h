/* Telling the components that carry signal from those that carry noise. */
#ifndef CP_LINALG_SIGNAL_H
#define CP_LINALG_SIGNAL_H

#include "linalg/pca.h"

/* The variance that noise alone gives a component. It is read from a late component, but held
 * near the bound of random matrix theory in case every component found is signal. */
double cp_noise_variance(const cp_pca_result *pca);

/* For each variance v, the share of it that is signal: 1 - noise / v, and at least `least`. */
double *cp_signal_shares(cp_arena *arena, const double *variance, int64_t count, double noise,
                         double least);

/* Multiplies each column by the root of its share, which leaves it with its signal's variance. */
void cp_weigh_by_signal(cp_dense *points, const double *share);

#define CP_LEAST_SIGNAL 0.02

#endif
