/* The log density of a cell's counts under the model of model.h. */
#ifndef CP_MIXTURE_DENSITY_H
#define CP_MIXTURE_DENSITY_H

#include "mixture/model.h"

/* Adds one source's log density in each component to score[0 .. width). */
void cp_add_densities(const cp_mixture *model, int source, const cp_cell_counts *cell,
                      double *score);
/* Fills score[0 .. width) with the log of each component's weight times its density over all
 * sources, under their weights. */
void cp_score_cell(const cp_mixture_data *data, const cp_mixture *model, int64_t cell,
                   double *score);

/* The position of the first greatest value. */
int cp_best_score(const double *score, int count);
/* ln sum exp. */
double cp_log_total(const double *score, int count);
/* Subtracts cp_log_total from each score, which makes it a log probability, and returns it. */
double cp_normalise_scores(double *score, int count);

#endif
