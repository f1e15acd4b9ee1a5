/* The likelihood-ratio test of McDavid et al. (2013), from sums that one pass can collect.
 *
 * A feature is expressed in a cell, meaning above 0, with some probability, and its log value is
 * then normal. The test asks whether two sets of cells need their own probability, mean and
 * variance. */
#ifndef CP_MARKERS_BIMODAL_H
#define CP_MARKERS_BIMODAL_H

#include "markers/sums.h"

/* Twice the log-likelihood that two models gain over one; never below 0. */
double cp_bimodal_statistic(const cp_sums *a, const cp_sums *b);
/* Its tail under chi-squared with 3 degrees of freedom. */
double cp_bimodal_p(double statistic);

#endif
