/* How far each source's evidence should count.
 *
 * The model takes a cell's features to be independent, but genes move in programmes, so a thousand
 * of them overstate their case and can overrule a clear antibody. Each source's log density is
 * therefore multiplied by a source weight of at most 1. It needs no labels: the sources check each
 * other. With p_s the posterior from source s alone under its source weight, and pi the weights,
 * the source weights maximise sum_j ln sum_k pi_k prod_s (p_s(k) / pi_k), which is how much
 * likelier it is that the sources come from one cell than from several. On data from the model the
 * maximum is at 1. */
#ifndef CP_MIXTURE_SOURCE_WEIGHT_H
#define CP_MIXTURE_SOURCE_WEIGHT_H

#include "mixture/model.h"

/* `density` holds log densities: cells by sources by the model's width. Sets each source's
 * source weight. They stay at 1 unless the evidence against that is clear, as they do for a lone
 * source.
 */
void cp_estimate_source_weights(cp_arena *arena, cp_mixture *model, const double *density,
                                int64_t cells);

#endif
