/* Splitting the rows of a dataset's matrices out to a block for each batch. */
#ifndef CP_LOAD_SPLIT_BATCHES_H
#define CP_LOAD_SPLIT_BATCHES_H

#include "load/modality.h"
#include "load/plan.h"
#include "load/scale.h"

/* Gets a block that holds its matrices and nothing else, with a survey of each one's values. */
typedef cp_status cp_batch_handler(cp_block *block, int32_t batch, const cp_survey *surveys,
                                   void *context);

/* Hands over the batches in order, each as soon as its last row is certain, and then frees it. A
 * part whose cells come in another order than the first's is held whole meanwhile. An index out of
 * range or a value that is not finite is an error, and so is a count past CP_MAX_COUNT unless
 * `counts` is false. */
cp_status cp_split_batches(cp_arena *arena, const cp_plan *plan, const cp_modalities *modalities,
                           bool counts, cp_batch_handler *handle, void *context);

#endif
