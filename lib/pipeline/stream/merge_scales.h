/* Bringing the log values of batches onto one scale, ahead of their merge. */
#ifndef CP_STREAM_MERGE_SCALES_H
#define CP_STREAM_MERGE_SCALES_H

#include "stream/merging.h"

/* Log values are log(1 + x), where a cell's x add up to a target. Batches whose target or base
 * differs are converted, in their blocks, with a note. If they plainly differ but their scale
 * cannot be told, it is an error. place[b] gives each of block b's features in the union, or is
 * NULL, and `common` flags those of the union that all blocks have. */
cp_status cp_merge_scales(const cp_merge *merge, const char *modality, const int32_t *const *place,
                          const bool *common);

#endif
