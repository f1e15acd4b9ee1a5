/* First batch factors, under which k-means finds cell types and not batches.
 *
 * With many components each batch could have its own, and the factors would be free. So they are
 * found with one group of cells, then two, and so on up to nine, each time by k-means in the space
 * that the last factors gave. A difference in make-up passes for a batch effect at first, and is
 * given back as the types get groups of their own. */
#ifndef CP_MIXTURE_BATCHES_H
#define CP_MIXTURE_BATCHES_H

#include "mixture/space.h"

/* Gives a copy of the data's sources in which `first_factor` is set. */
cp_status cp_first_factors(cp_arena *arena, const cp_mixture_data *data, int dims, cp_random random,
                           const cp_mixture_source **out);

#endif
