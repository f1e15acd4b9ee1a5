/* One cell's counts, from the share of each feature that is expected in it.
 *
 * Both samplers write the non-zero counts by rising feature, and return how many there are.
 * `index` and `value` need room for every feature. */
#ifndef CP_SIMULATE_DRAW_H
#define CP_SIMULATE_DRAW_H

#include "base/arena.h"
#include "base/random.h"

/* Independent negative binomials with mean m = depth * share. The Poisson rate has the
 * coefficient of variation bcv + trend / sqrt(m), so a count has the variance
 *     m + (bcv m + trend sqrt(m))^2. */
int64_t cp_draw_gamma_poisson(const float *share, int64_t features, double depth, double bcv,
                              double trend, cp_random *random, int32_t *index, float *value);

/* `total` counts, multinomial over proportions from a Dirichlet with parameters
 * concentration * share. */
int64_t cp_draw_dirichlet_multinomial(cp_arena *arena, const float *share, int64_t features,
                                      int64_t total, double concentration, cp_random *random,
                                      int32_t *index, float *value);

#endif
