/* Posteriors in which a cell does not vote for itself.
 *
 * A component has a parameter for every gene, often more than it has cells, so it fits its own
 * cells better than new ones and EM's posteriors are too sure. Here a cell's draws (see tally.h)
 * are taken out of each profile before the cell is scored against it. */
#ifndef CP_MIXTURE_HELDOUT_H
#define CP_MIXTURE_HELDOUT_H

#include "mixture/em.h"

typedef struct {
    int rounds;
    /* A component that only fitted noise may lose its cells, but a round that would leave fewer
     * than this with any is not made. */
    int least_components;
    bool weigh_sources; /* as in source_weight.h, from the second round */
} cp_settle_options;

/* Rounds of an M step, with sigma2 free and the profiles shrunk as in shrink.h, and an E step of
 * this kind. fit->loglik remains that of the plain model; fit->objective is not kept up. */
void cp_settle(cp_arena *arena, const cp_mixture_data *data, cp_fit *fit,
               const cp_settle_options *options);

/* The log likelihood of the cells, each under profiles fitted without it. Unlike the plain one it
 * does not rise with components that the data do not need. */
double cp_heldout_loglik(cp_arena *arena, const cp_mixture_data *data, const cp_fit *fit);

#endif
