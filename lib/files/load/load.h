/* Loading samples as blocks of the stream. */
#ifndef CP_LOAD_LOAD_H
#define CP_LOAD_LOAD_H

#include "load/samples.h"
#include "stream/block.h"

typedef struct {
    cp_read_options read;
    const char *batch; /* the cell column that splits each file into batches, or NULL */
    const char *only;  /* the one batch wanted of a path that holds several, or NULL */
    bool afresh;       /* take only the counts and cell columns of a result that `save` wrote */
    int values;        /* a cp_scale */
} cp_load_options;

/* Each block goes to `emit` in order, on any thread, and is freed afterwards. */
cp_status cp_load(cp_arena *arena, const cp_samples *samples, const cp_load_options *options,
                  cp_status (*emit)(cp_block *block, void *context), void *context);

#endif
