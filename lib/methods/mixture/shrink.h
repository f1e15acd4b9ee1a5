/* Empirical Bayes for the profiles.
 *
 * Where components differ little, much of the fitted difference is noise, and posteriors that take
 * it for signal are too sure. So the log share of a feature in each component gets a normal prior
 * about its mean over the components, with one precision for the source. */
#ifndef CP_MIXTURE_SHRINK_H
#define CP_MIXTURE_SHRINK_H

#include "mixture/sufficient_stats.h"

/* Moves a source's profiles, fresh from an M step on `stats`, to their mode under that prior, and
 * keeps their sums. If *precision is 0 it is estimated first. */
void cp_shrink_profiles(cp_arena *arena, cp_mixture *model, const cp_sufficient_stats *stats,
                        int source, double pseudocount, double *precision);

#endif
