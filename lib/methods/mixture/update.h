/* The M step: new parameters from the sufficient statistics.
 *
 * The objective is the log likelihood plus three log priors. One is that of ln b. One adds
 * `pseudocount` draws of each feature to each component, so that a gene which it has not yet shown
 * is not impossible there. One draws each batch factor towards 1. */
#ifndef CP_MIXTURE_UPDATE_H
#define CP_MIXTURE_UPDATE_H

#include "mixture/sufficient_stats.h"

double cp_log_prior(const cp_mixture *model, double pseudocount);

/* Minka's fixed point for alpha and the factors, and the new weights. It maximises a bound that
 * touches the objective, and so cannot lower it. But it is slow to change a profile's sum. */
void cp_fixed_point_step(cp_mixture *model, const cp_sufficient_stats *stats, double pseudocount);
/* The same, with Newton steps on the log of each profile's sum, on that of each batch's factors and
 * on each ln b. It may overshoot. `log_posterior` is the one that was accumulated. */
void cp_newton_step(cp_arena *arena, const cp_mixture_data *data, cp_mixture *model,
                    const cp_sufficient_stats *stats, const double *log_posterior,
                    double pseudocount);

/* The sigma2 under which the counts are most likely, with each ln b integrated out by Laplace's
 * method. The variance of the fitted ln b would be too small, since they are shrunk. */
double cp_estimate_sigma2(const cp_mixture *model, const cp_sufficient_stats *stats);

#endif
