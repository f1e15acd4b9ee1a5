/* Counter-based random numbers (Philox). Parallel work forks one generator for each item, by
 * the item's number, so that results do not depend on which thread takes it. */
#ifndef CP_BASE_RANDOM_H
#define CP_BASE_RANDOM_H

#include <stdint.h>

typedef struct {
    uint64_t key, counter, spare;
} cp_random;

/* `name` is usually that of the batch. */
cp_random cp_random_seed(uint64_t seed, const char *name);
/* An independent generator. It depends on the parent's key, not on what the parent has drawn. */
cp_random cp_random_fork(const cp_random *parent, uint64_t index);

uint64_t cp_random_bits(cp_random *random);
/* In 0 .. bound - 1. */
int64_t cp_random_below(cp_random *random, int64_t bound);
/* In the open interval (0, 1). */
double cp_random_uniform(cp_random *random);
double cp_random_normal(cp_random *random);
/* With scale 1. */
double cp_random_gamma(cp_random *random, double shape);
int64_t cp_random_poisson(cp_random *random, double mean);
void cp_random_shuffle(cp_random *random, int32_t *items, int64_t count);

#endif
