/* Binomial samples of a cell's molecules. */
#ifndef CP_CLEAN_THIN_H
#define CP_CLEAN_THIN_H

#include "base/arena.h"
#include "base/random.h"

typedef struct cp_thinner cp_thinner;

/* For cells of at most this many entries. */
const cp_thinner *cp_thinner_new(cp_arena *arena, int64_t entries, cp_random random);

/* Draws a chance of 4/8, 5/8 ... or 8/8, and keeps each molecule with that chance. The counts are
 * whole numbers. Above 32, a sample of 32 is stretched to the binomial's moments, and rounded. */
void cp_thin(const cp_thinner *thinner, cp_random *random, const float *count, int64_t entries,
             float *kept);

#endif
