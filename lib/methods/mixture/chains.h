/* Running the sampler, and summing up what it drew. */
#ifndef CP_MIXTURE_CHAINS_H
#define CP_MIXTURE_CHAINS_H

#include "mixture/em.h"
#include "mixture/sampler.h"
#include "mixture/trace.h"

/* Runs a chain from each start, in parallel, and returns the one with the highest mean likelihood
 * after burn-in: chains number their components differently, so they cannot be pooled. Its
 * parameters and posteriors are means over those sweeps. 0 <= burn_in < sweeps. */
cp_fit cp_run_chains(cp_arena *arena, const cp_mixture_data *data, const cp_fit *starts, int chains,
                     int sweeps, int burn_in, cp_random random, cp_trace *trace);

#endif
