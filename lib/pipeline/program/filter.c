/* From the command line to a running job. */
#include "base/output.h"
#include "base/overwrite.h"
#include "program/driver.h"
#include "program/manual.h"
#include "program/process.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    int threads;
    bool paper, quiet, help, version, man, complete;
} common_options;

/* The filter's options, then those of every program. */
static cp_option *all_options(cp_job *job, common_options *common)
{
    const cp_filter *filter = job->driver->filter;
    const cp_option shared[] = {
        {"seed", 0, CP_WHOLE(&job->seed), "seed of the random numbers"},
        {"output", 'o', CP_PATH(&job->output, "FILE"), "write FILE, whole or not at all"},
        {"threads", 0, CP_INT(&common->threads, 1, 1024),
         "threads to use (default OMP_NUM_THREADS, or every CPU allowed)"},
        {"quiet", 'q', CP_FLAG(&common->quiet), "print only warnings and errors"},
        {"help", 'h', CP_FLAG(&common->help), "print this help"},
        {"version", 0, CP_FLAG(&common->version), "print the version"},
        {"man", 0, CP_FLAG(&common->man), NULL},
        {"complete", 0, CP_FLAG(&common->complete), NULL},
    };
    int count = 0;
    while (filter->options && filter->options[count].name)
        count++;
    cp_option *options = CP_NEW(job->arena, cp_option, count + CP_LENGTH(shared) + 2);
    for (int i = 0; i < count; i++)
        options[i] = filter->options[i];
    if (filter->paper)
        options[count++] = (cp_option){"paper", 0, CP_FLAG(&common->paper),
                                       cp_format(job->arena, "as published: %s", filter->paper)};
    for (int i = !filter->uses_seed; i < CP_LENGTH(shared); i++)
        options[count++] = shared[i];
    return options;
}

static cp_writer *stream_writer(cp_job *job, int file)
{
    cp_driver *driver = job->driver;
    if (driver->writer)
        return driver->writer;
    cp_process_follow_reader(file);
    driver->writer = cp_writer_new(job->arena, file, job->output ? job->output : "the output");
    if (!job->output)
        cp_writer_use_references(driver->writer);
    return driver->writer;
}

/* Starts the stream on standard output, so that what a failed stage leaves there fails its reader.
 * A file that already holds something may turn out to be an input, and waits until that is known.
 */
static void start_standard_output(cp_job *job, bool failed)
{
    struct stat file;
    if (job->driver->filter->product != CP_WRITES_STREAM || !cp_job_writes_to_stdout(job) ||
        isatty(STDOUT_FILENO) || fstat(STDOUT_FILENO, &file) != 0)
        return;
    if (failed ? cp_claim_output(&file, "") == CP_OK : file.st_size == 0)
        (void)cp_writer_open(stream_writer(job, STDOUT_FILENO));
}

static cp_status open_product(cp_job *job)
{
    const cp_filter *filter = job->driver->filter;
    if (!filter->produce && !job->operands.count && isatty(STDIN_FILENO))
        return cp_misuse("no input: pipe a stream in, or name a .cells file; --help says more");
    if (filter->product == CP_WRITES_FILES)
        return CP_OK;
    FILE *out;
    CP_TRY(cp_output_open(job->output, &out));
    if (filter->product == CP_WRITES_TEXT) {
        job->text = out;
        return CP_OK;
    }
    if (isatty(fileno(out)))
        return cp_misuse("the output is binary: pipe it into show or the next stage, or use -o");
    stream_writer(job, fileno(out));
    return CP_OK;
}

static cp_status start_job(cp_job *job)
{
    const cp_filter *filter = job->driver->filter;
    start_standard_output(job, false);
    struct stat old;
    if (!cp_job_writes_to_stdout(job) && stat(job->output, &old) == 0)
        CP_TRY(cp_claim_output(&old, job->output)); /* so that a refusal comes before the work */
    for (const char *const *pattern = filter->reads; pattern && *pattern; pattern++)
        cp_words_add(job->arena, &job->reads, *pattern);
    for (const char *const *pattern = filter->writes; pattern && *pattern; pattern++)
        cp_words_add(job->arena, &job->writes, *pattern);
    if (filter->prepare)
        CP_TRY(filter->prepare(job, filter->context));
    job->driver->history = cp_format(
        job->arena, "%s%s%s", filter->name, cp_options_history(job->arena, filter->options),
        filter->uses_seed ? cp_format(job->arena, " --seed %d", job->seed) : "");
    CP_TRY(open_product(job));
    return cp_job_run(job);
}

static cp_status run(cp_job *job, int argc, char **argv)
{
    const cp_filter *filter = job->driver->filter;
    common_options common = {0};
    const cp_option *options = all_options(job, &common);
    const char *help = cp_help_text(job->arena, filter, options);
    const char *man = cp_man_page(job->arena, filter, options);
    CP_TRY(cp_parse_options(job->arena, options, argc, argv, &job->operands));
    if (common.paper)
        CP_TRY(cp_parse_preset(job->arena, options, filter->paper, argc, argv));

    const char *answer = NULL;
    if (common.help || common.man)
        answer = common.help ? help : man;
    else if (common.version)
        answer = cp_format(job->arena, "%s (cellpipe) " CP_VERSION "\n", filter->name);
    else if (common.complete)
        answer = cp_completion_words(job->arena, options);
    if (answer) {
        CP_TRY(cp_output_open(NULL, &job->text));
        fputs(answer, job->text);
    } else {
        cp_log_start(filter->name, common.quiet);
        cp_process_threads(common.threads);
        CP_TRY(start_job(job));
    }
    return cp_output_commit();
}

/* A script that owns the whole pipeline may ask that only the stage at fault speak. */
static bool is_unwanted_echo(const char *cause)
{
    return getenv("CELLPIPE_FIRST_ERROR") && strstr(cause, CP_EARLIER_FAILURE);
}

int cp_filter_run(const cp_filter *filter, int argc, char **argv)
{
    cp_log_start(filter->name, false);
    cp_process_start();
    cp_arena *arena = cp_arena_new(NULL);
    cp_driver driver = {.filter = filter,
                        .used = cp_index_new(arena),
                        .dropped = cp_index_new(arena),
                        .stale = cp_index_new(arena)};
    cp_job job = {.arena = arena, .common = cp_block_new(arena, NULL, 0), .driver = &driver};
    const cp_status status = run(&job, argc, argv);
    if (status != CP_OK && !is_unwanted_echo(cp_error()))
        cp_log_error(cp_error());
    if (status != CP_OK)
        start_standard_output(&job, true);
    cp_arena_free(arena);
    return (int)status;
}
