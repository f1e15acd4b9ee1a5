/* Working on several blocks at once. That uses threads better than one small block can, and lets
 * one block be written while the next is worked on. Output and messages keep their order. */
#include "program/driver.h"

#include <omp.h>
#include <stdatomic.h>

enum {
    MOST_CELLS_AT_ONCE = 150000, /* bounds the memory; a larger block shares out its own work */
    QUEUE_FOR_A_THREAD = 16,
};

typedef struct {
    cp_block *block;
    cp_log_held said;
    char cause[CP_ERROR_SIZE];
    cp_status status;
    bool done;
} task;

/* The callback may be NULL. */
static cp_status call(cp_job *job, cp_status (*callback)(cp_job *, cp_block *, void *),
                      cp_block *block)
{
    const int64_t cells = block->cells;
    if (callback)
        CP_TRY(callback(job, block, job->driver->filter->context));
    if (block->cells != cells)
        job->driver->cells_changed = true;
    return CP_OK;
}

static cp_status work_on(cp_job *job, cp_block *block)
{
    CP_TRY(call(job, job->driver->filter->each_block_parallel, block));
    cp_block_forget(block);
    return CP_OK;
}

static cp_status hand_in(cp_job *job, cp_block *block)
{
    cp_lineage_settle(job, block);
    CP_TRY(cp_job_emit(job, block));
    cp_block_free(block);
    return CP_OK;
}

static void perform(cp_job *job, task *own)
{
    own->said.arena = own->block->arena;
    cp_log_hold(&own->said);
    cp_hold_error(own->cause);
    own->status = work_on(job, own->block);
    cp_hold_error(NULL);
    cp_log_hold(NULL);
}

static cp_status report(cp_job *job, const task *own)
{
    cp_log_release(&own->said);
    if (*own->cause && own->status != CP_OK)
        cp_set_error("%s", own->cause);
    return own->status == CP_OK ? hand_in(job, own->block) : own->status;
}

/* Each team takes the next block, and then hands in those whose turn has come. */
static cp_status work_in_teams(cp_job *job, cp_block **block, int64_t count, int teams)
{
    const int each = omp_get_max_threads() / teams;
    task *tasks = CP_NEW(job->arena, task, count);
    _Atomic cp_status status = CP_OK;
    int64_t turn = 0;
    omp_set_max_active_levels(each > 1 ? 2 : 1);
#pragma omp parallel for schedule(dynamic) num_threads(teams)
    for (int64_t b = 0; b < count; b++) {
        if (status != CP_OK)
            continue;
        omp_set_num_threads(each);
        tasks[b].block = block[b];
        perform(job, &tasks[b]);
#pragma omp critical(cp_hand_in)
        for (tasks[b].done = true; status == CP_OK && turn < count && tasks[turn].done; turn++) {
            status = report(job, &tasks[turn]);
            cp_progress("working through batches", turn + 1, count);
        }
    }
    omp_set_max_active_levels(1);
    cp_release(tasks);
    return status;
}

/* No more than the blocks could keep busy for as long as the largest takes. */
static int teams_for(cp_block *const *block, int64_t count)
{
    int64_t cells = 0, largest = 1;
    for (int64_t b = 0; b < count; b++) {
        cells += block[b]->cells;
        largest = CP_MAX(largest, block[b]->cells);
    }
    const int64_t useful = CP_MIN(cells + largest / 2, MOST_CELLS_AT_ONCE) / largest;
    return (int)CP_MAX(1, CP_MIN(useful, omp_get_max_threads()));
}

cp_status cp_block_pool_finish(cp_job *job)
{
    cp_block_queue *queue = &job->driver->queue;
    for (int64_t first = 0; first < queue->count;) {
        cp_block **block = queue->block + first;
        const int64_t left = queue->count - first;
        const int teams = teams_for(block, left);
        const int64_t count = teams > 1 ? left - left % teams : 1;
        if (teams > 1) {
            CP_TRY(work_in_teams(job, block, count, teams));
        } else {
            CP_TRY(work_on(job, *block));
            CP_TRY(hand_in(job, *block));
        }
        first += count;
    }
    queue->count = 0;
    return CP_OK;
}

bool cp_block_pool_would_queue(const cp_job *job, const cp_block *block)
{
    const bool may_have_company = !block->pooled && block->cells <= MOST_CELLS_AT_ONCE / 2;
    return job->driver->queueing && (job->driver->queue.count > 0 || may_have_company);
}

cp_status cp_block_pool_take(cp_job *job, cp_block *block)
{
    cp_driver *driver = job->driver;
    CP_TRY(call(job, driver->filter->each_block, block));
    const int most =
        cp_block_pool_would_queue(job, block) ? QUEUE_FOR_A_THREAD * omp_get_max_threads() : 1;
    cp_queue_block(job->arena, &driver->queue, block);
    return driver->queue.count < most ? CP_OK : cp_block_pool_finish(job);
}
