/* Expected expression, after Splatter (Zappia et al. 2017): a base level for each feature, times
 * log-normal factors of the cell type, the batch, and the two together. Rows are types. */
#ifndef CP_SIMULATE_PROFILES_H
#define CP_SIMULATE_PROFILES_H

#include "base/random.h"
#include "linalg/matrix.h"
#include "simulate/settings.h"

#include <stdbool.h>

/* Each type differs from the base, or along a trajectory from the type before it. */
cp_dense cp_type_profiles(cp_arena *arena, const cp_simulated_assay *assay, int types,
                          bool trajectory, cp_random random);

/* The types as one batch measures them; each row adds up to 1. `random` must be the same for
 * all batches, since those of one set share a factor. */
cp_dense cp_simulate_profiles(cp_arena *arena, const cp_simulation *settings, const cp_dense *types,
                              int batch, cp_random random);

#endif
