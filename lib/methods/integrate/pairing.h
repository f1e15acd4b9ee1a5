/* Comparing the clusters of one batch with those of another, over many pairs of batches. */
#ifndef CP_INTEGRATE_PAIRING_H
#define CP_INTEGRATE_PAIRING_H

#include "integrate/matching.h"

/* Clusters first[s] .. first[s] + count[s] of batch[s], for the two sides s. */
typedef struct {
    int32_t batch[2], first[2], count[2];
    cp_arena *arena;    /* for scratch space */
    cp_matching *found; /* where the matches go, in `store` */
    cp_arena *store;
} cp_batch_pair;

/* Calls `compare` on all threads, and adds what it finds to the matching. Each batch meets
 * `partners` others, or all if there are no more or `partners` is 0. They are drawn by name, so
 * the order of the batches plays no part, and any two are linked through a few steps. */
void cp_compare_batches(cp_arena *arena, cp_matching *matching, int partners,
                        void (*compare)(const cp_batch_pair *pair, const void *context),
                        const void *context);

#endif
