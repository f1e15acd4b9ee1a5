/* How far each source's evidence should count.
 *
 * The model takes a cell's features to be independent, but genes move in programmes, so a thousand
 * of them overstate their case and can overrule a clear antibody. Each source's log density is
 * therefore multiplied by a weight of at most 1. No labels are needed.
 *
 * A source's contrast is the mean absolute difference between its log density of a cell in the
 * cell's own component and in that of another cell. The source with the greatest share of the joint
 * space has weight 1, and the others are lowered until none has more contrast for its share than
 * that one. */
#ifndef CP_MIXTURE_SOURCE_WEIGHT_H
#define CP_MIXTURE_SOURCE_WEIGHT_H

#include "mixture/heldout.h"

/* Sets each source's weight. `component` has each cell's own, and `share` each source's. */
void cp_weigh_sources(cp_mixture *model, const cp_heldout_scores *scores, const int32_t *component,
                      const double *share);

#endif
