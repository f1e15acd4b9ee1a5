/* The count matrix of one assay in one batch, drawn as it is read. */
#ifndef CP_SIMULATE_COUNTS_H
#define CP_SIMULATE_COUNTS_H

#include "linalg/rows.h"
#include "simulate/design.h"

typedef struct {
    const cp_simulation *settings;
    const cp_simulated_assay *assay;
    const cp_census *cells;
    const double *random_effect; /* for each cell; only the Dirichlet model reads it */
    cp_dense profiles;           /* from cp_simulate_profiles */
    double depth;
    cp_random random;
} cp_count_source;

/* A cell's depth is log-normal under the gamma-Poisson model. Under the Dirichlet model it is
 * normal and cut off below 1, as in the BREM-SC paper. On a trajectory a cell's profile is a
 * linear blend of those of the types before and after it. `source` is not copied. */
const cp_rows *cp_simulated_counts(cp_arena *arena, const cp_count_source *source);

#endif
