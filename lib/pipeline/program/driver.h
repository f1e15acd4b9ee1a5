/* The driver's own state, shared by its parts: filter.c, job.c, block_pool.c and lineage.c. */
#ifndef CP_PROGRAM_DRIVER_H
#define CP_PROGRAM_DRIVER_H

#include "program/filter.h"
#include "stream/reader.h"

typedef struct {
    cp_block **block;
    int64_t count, capacity;
} cp_block_queue;

struct cp_driver {
    const cp_filter *filter;
    cp_writer *writer;   /* NULL unless the product is a stream */
    const char *history; /* this stage's line */
    bool holding;        /* a frame of this block is held, so the later ones must wait too */
    cp_words displaced;  /* this block's own frames of the user's that the filter would replace */
    bool queueing;       /* blocks may wait for each other */
    cp_block_queue queue;
    cp_block *first; /* of a filter that merges */
    _Atomic bool cells_changed;
    cp_index *used, *dropped, *stale; /* names of frames, over all blocks */
};

bool cp_job_writes_to_stdout(const cp_job *job);
/* Reads the input, calls the filter and closes the output stream. */
cp_status cp_job_run(cp_job *job);

void cp_queue_block(cp_arena *arena, cp_block_queue *queue, cp_block *block);
/* True if the block will wait for others, so that its frames cannot be passed on as they come. */
bool cp_block_pool_would_queue(const cp_job *job, const cp_block *block);
/* Calls `each_block` on the block. Then `each_block_parallel` is called, and it is written and
 * freed: at once, or if it is queued, by the next cp_block_pool_finish. */
cp_status cp_block_pool_take(cp_job *job, cp_block *block);
cp_status cp_block_pool_finish(cp_job *job);

/* The route of the job's input. */
cp_fate cp_lineage_decide(void *context, cp_block *block, cp_frame *frame, double bytes);
/* After a block is read: renames the user's displaced frames, and sets aside those that the filter
 * replaces, with all that was made from them. */
void cp_lineage_received(cp_job *job, cp_block *block);
/* After the filter's callbacks: brings back what was made only from frames that came out the same.
 */
void cp_lineage_settle(cp_job *job, cp_block *block);
/* Before a block is written: signs its new frames and extends its history. */
cp_status cp_lineage_sign(cp_job *job, cp_block *block);
/* After the last block is read: drops the common frames that have gone stale. */
void cp_lineage_prune_common(cp_job *job);
/* At the end: signs the new common frames, and says what was dropped. */
void cp_lineage_finish(cp_job *job);

#endif
