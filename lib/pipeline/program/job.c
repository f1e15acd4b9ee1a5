/* Feeding a filter its input. */
#include "program/driver.h"

#include "base/overwrite.h"

#include <errno.h>
#include <fcntl.h>
#include <omp.h>
#include <stdarg.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void add_pattern(cp_job *job, cp_words *patterns, const char *format, va_list arguments)
    CP_PRINTF(3, 0);

static void add_pattern(cp_job *job, cp_words *patterns, const char *format, va_list arguments)
{
    char pattern[4096];
    vsnprintf(pattern, sizeof pattern, format, arguments);
    cp_words_add(job->arena, patterns, cp_format(job->arena, "%s", pattern));
}

void cp_job_reads(cp_job *job, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_pattern(job, &job->reads, format, arguments);
    va_end(arguments);
}

void cp_job_writes(cp_job *job, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_pattern(job, &job->writes, format, arguments);
    va_end(arguments);
}

const char *cp_job_take_operand(cp_job *job)
{
    cp_words *words = &job->operands;
    if (!words->count)
        return NULL;
    const char *first = words->item[0];
    memmove(words->item, words->item + 1, (size_t)--words->count * sizeof first);
    return first;
}

cp_random cp_job_random(const cp_job *job, const cp_block *block)
{
    return cp_random_seed((uint64_t)job->seed, block->name);
}

bool cp_job_writes_to_stdout(const cp_job *job)
{
    return !job->output || !strcmp(job->output, "-");
}

cp_status cp_job_emit(cp_job *job, cp_block *block)
{
    if (!job->driver->writer || !block->cells)
        return CP_OK;
    CP_TRY(cp_lineage_sign(job, block));
    return cp_writer_block(job->driver->writer, block);
}

typedef cp_status (*block_handler)(cp_job *job, cp_block *block, void *context);

static cp_status read_blocks(cp_job *job, cp_reader *reader, const char *name, block_handler handle,
                             void *context)
{
    for (;;) {
        cp_block *block;
        const cp_status status = cp_reader_next(reader, &block);
        if (status != CP_OK && name)
            cp_prefix_error("%s", name);
        if (status != CP_OK || !block)
            return status;
        CP_TRY(handle(job, block, context));
    }
}

static cp_status read_file(cp_job *job, cp_reader *reader, const char *path, bool reference,
                           block_handler handle, void *context)
{
    const bool standard = !strcmp(path, "-");
    const int file = standard ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return cp_fail("cannot open %s: %s", path, strerror(errno));
    cp_reader_open(reader, file);
    /* A stream file may be rewritten in place, since -o replaces it only at the end. */
    const bool in_place = !reference && job->driver->writer && !cp_job_writes_to_stdout(job);
    cp_status status =
        in_place ? CP_OK : cp_protect_open_input(file, standard ? "standard input" : path);
    if (status == CP_OK)
        status = read_blocks(job, reader, standard ? NULL : path, handle, context);
    if (!standard)
        close(file);
    return status;
}

void cp_queue_block(cp_arena *arena, cp_block_queue *queue, cp_block *block)
{
    queue->block =
        cp_reserve(arena, queue->block, &queue->capacity, queue->count + 1, sizeof block);
    queue->block[queue->count++] = block;
}

static cp_status collect(cp_job *job, cp_block *block, void *queue)
{
    cp_queue_block(job->arena, queue, block);
    return CP_OK;
}

cp_status cp_job_read_file(cp_job *job, const char *path, cp_block ***blocks, int64_t *count)
{
    cp_block_queue list = {0};
    cp_reader *reader = cp_reader_new(job->arena, NULL, cp_block_new(job->arena, NULL, 0));
    CP_TRY(read_file(job, reader, path, true, collect, &list));
    *blocks = list.block;
    *count = list.count;
    return CP_OK;
}

static cp_status handle_input(cp_job *job, cp_block *block, void *list)
{
    cp_lineage_received(job, block);
    return job->driver->filter->all_blocks ? collect(job, block, list)
                                           : cp_block_pool_take(job, block);
}

/* Blocks can wait in a file at no cost. Those from a pipe would have to be stored, and the stages
 * of a pipeline work side by side as it is. */
static bool can_queue(const cp_job *job)
{
    bool files = job->driver->filter->each_block_parallel && omp_get_max_threads() > 1 &&
                 job->operands.count <= CP_LENDING_FILES;
    for (int64_t i = 0; files && i < job->operands.count; i++) {
        const char *path = job->operands.item[i];
        struct stat about;
        files = (strcmp(path, "-") ? stat(path, &about) : fstat(STDIN_FILENO, &about)) == 0 &&
                S_ISREG(about.st_mode);
    }
    return files;
}

static cp_status consume_input(cp_job *job)
{
    const cp_filter *filter = job->driver->filter;
    const cp_route route = {cp_lineage_decide, job, job->driver->writer};
    cp_reader *reader = cp_reader_new(job->arena, &route, job->common);
    cp_block_queue list = {0};
    if (!job->operands.count)
        cp_words_add(job->arena, &job->operands, "-");
    job->driver->queueing = can_queue(job);
    /* A filter that may remove cells holds a batch's matrix twice, as it came and as it leaves. */
    if (!filter->all_blocks && cp_words_find(&job->reads, "*") >= 0)
        cp_store_set_budget(2L * CP_MEMORY_BUDGET);
    if (filter->merges) /* the stages before it each hold a batch meanwhile */
        cp_store_set_budget(CP_MEMORY_BUDGET / 4);
    for (int64_t i = 0; i < job->operands.count; i++)
        CP_TRY(read_file(job, reader, job->operands.item[i], false, handle_input, &list));
    CP_TRY(cp_block_pool_finish(job));
    cp_lineage_prune_common(job);
    job->block = list.block;
    job->blocks = list.count;
    return filter->all_blocks ? filter->all_blocks(job, filter->context) : CP_OK;
}

cp_status cp_job_run(cp_job *job)
{
    const cp_filter *filter = job->driver->filter;
    CP_TRY(filter->produce ? filter->produce(job, filter->context) : consume_input(job));
    if (filter->finish)
        CP_TRY(filter->finish(job, filter->context));
    cp_lineage_finish(job);
    return job->driver->writer ? cp_writer_finish(job->driver->writer, job->common) : CP_OK;
}
