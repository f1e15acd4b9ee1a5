/* A confidence that is calibrated without labels.
 *
 * On real data nearly every posterior rounds to 1, because genes are not independent as the model
 * takes them to be. The log-odds still rank the cells well. So cells are assigned again with each
 * count kept with probability 1/2, and the share that stay in their cluster is fitted as a rising
 * function of the log-odds (isotonic regression). */
#ifndef CP_MIXTURE_CONFIDENCE_H
#define CP_MIXTURE_CONFIDENCE_H

#include "base/random.h"
#include "mixture/grouping.h"
#include "mixture/model.h"

/* For each cell, the chance that it keeps `cluster`, its own, given its `log_odds` for it. */
double *cp_confidence(cp_arena *arena, const cp_mixture_data *data, const cp_mixture *model,
                      const cp_grouping *grouping, const int32_t *cluster, const double *log_odds,
                      cp_random random);

/* Replaces `value` by the non-decreasing sequence that is nearest in squared error. */
void cp_isotonic(cp_arena *arena, double *value, int64_t count);

#endif
