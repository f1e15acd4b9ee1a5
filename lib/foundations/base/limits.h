/* Sizes past which input is refused. cellpipe(7) lists them for users. */
#ifndef CP_BASE_LIMITS_H
#define CP_BASE_LIMITS_H

#include <stdbool.h>
#include <stdint.h>

enum {
    CP_MAX_CELLS = 100000000,   /* barcodes in one block */
    CP_MAX_FEATURES = 20000000, /* features of one modality */
    CP_MAX_BATCHES = 10000,
    CP_MAX_PUBLISHED_FEATURES = 10000, /* its eigenproblem is dense in them */
    CP_MAX_BATCH_CLUSTERS = 1000,      /* in one batch, for matching */
    CP_MAX_FRAMES = 10000,             /* in one block; each cell column is a frame */
    CP_MAX_COUNT = 1 << 24,            /* the largest whole number below which a float is exact */
    CP_MAX_NAME = 1000,                /* bytes in the name of a batch or a frame */
};

/* True of a column that names cells, or measures them, more than it groups them. A few batches may
 * be as small as they like. */
static inline bool cp_too_many_batches(int64_t batches, int64_t cells)
{
    const int64_t few = 10, least_mean_size = 5;
    return batches > CP_MAX_BATCHES || (batches > few && cells < least_mean_size * batches);
}

#endif
