/* How likely an empty droplet's counts are under the ambient model, at each total. */
#ifndef CP_CLEAN_AMBIENT_NULL_H
#define CP_CLEAN_AMBIENT_NULL_H

#include "base/random.h"
#include "clean/ambient.h"

/* Of the log likelihood, less the terms that depend on the total alone:
 *     sum over genes of ln Gamma(alpha share + x) - ln Gamma(alpha share) - ln x!  */
typedef struct {
    double mean, deviation, skewness;
} cp_null_moments;

/* The moments at each total from 0 to `most`, from simulated droplets that grow a molecule at a
 * time. */
cp_null_moments *cp_simulate_empties(cp_arena *arena, const cp_ambient *ambient, int64_t most,
                                     int droplets, cp_random random);

/* That log likelihood, for one row of whole counts. */
double cp_ambient_likelihood(const cp_ambient *ambient, const cp_sparse *counts, int64_t row);

/* The chance of a log likelihood as low, by the gamma curve that has those three moments. Unlike
 * a count of simulated droplets it has no floor, which many tests would push above the FDR. */
double cp_null_p_value(const cp_null_moments *null, double likelihood);

#endif
