/* Loading a result that `save` wrote: as the block that it was, or as one more sample. */
#ifndef CP_LOAD_RESULTS_H
#define CP_LOAD_RESULTS_H

#include "load/blocks.h"

/* For a dataset with a record: true if its cells still have their batches. */
bool cp_can_restore(const cp_dataset *data);
/* Emits the block that was saved, or the blocks if `save` merged them. */
cp_status cp_load_saved(cp_arena *arena, cp_loader *loader, cp_dataset *data);

/* Takes from the dataset the tables, graphs and loadings that were computed from all its cells.
 * With `all`, also the embeddings, size factors and feature columns that programs made. */
void cp_forget_results(cp_arena *arena, bool all, cp_dataset *data);

#endif
