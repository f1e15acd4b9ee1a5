/* Posteriors in which a cell does not vote for itself.
 *
 * A component has a parameter for every gene, often more than it has cells, so it fits its own
 * cells better than new ones and EM's posteriors are too sure. Here a cell's draws (see
 * sufficient_stats.h) are taken out of each profile before the cell is scored against it. */
#ifndef CP_MIXTURE_HELDOUT_H
#define CP_MIXTURE_HELDOUT_H

#include "mixture/em.h"

/* Rounds of an M step, with sigma2 free and the profiles shrunk as in shrink.h, and an E step of
 * this kind under the sources' weights. fit->loglik remains that of the plain model; fit->objective
 * is not kept up. A component that only fitted noise may lose its cells, but a round that would
 * leave fewer than `least_components` with any is not made. With no round there is a plain E step.
 */
void cp_settle(cp_arena *arena, const cp_mixture_data *data, cp_fit *fit, int rounds,
               int least_components);

typedef struct {
    /* Unlike the plain log likelihood, it does not rise with needless components. */
    double loglik;
    double *density; /* log densities of the first cells: cells by sources by the model's width */
    int64_t cells;   /* how many those are */
} cp_heldout_scores;

/* Each cell under profiles fitted without it. The fit is not changed. */
cp_heldout_scores cp_score_heldout(cp_arena *arena, const cp_mixture_data *data, const cp_fit *fit);

#endif
