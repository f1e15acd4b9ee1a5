/* The driver that every program runs on. It owns the command line, the streams, stale frames,
 * lineage, history, messages and the exit status. A filter declares what it reads and writes,
 * and supplies callbacks. */
#ifndef CP_PROGRAM_FILTER_H
#define CP_PROGRAM_FILTER_H

#include "base/log.h"
#include "base/random.h"
#include "program/options.h"
#include "stream/cells.h"

#include <stdio.h>

#define CP_FRAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef enum {
    CP_WRITES_STREAM,
    CP_WRITES_TEXT,  /* to job->text, which is stdout or the file of -o */
    CP_WRITES_FILES, /* the filter opens its own, with base/output.h; -o is job->output */
} cp_product;

typedef struct cp_driver cp_driver;

typedef struct {
    cp_arena *arena; /* lives as long as the program */
    /* The words that are not options. Those left here after `prepare` are stream files. */
    cp_words operands;
    cp_words reads, writes; /* the filter's patterns; see cp_job_reads */
    cp_words passes;        /* patterns of frames that it does not need, whatever `reads` says */
    const char *output;     /* the value of -o, or NULL */
    int seed;
    FILE *text;
    /* With `all_blocks`: the input, in order. */
    cp_block **block;
    int64_t blocks;
    /* Frames outside any block, such as matches. Complete once the input has ended. What it
     * holds when the last callback returns is written after the blocks. */
    cp_block *common;
    cp_driver *driver;
} cp_job;

typedef struct {
    const char *name;
    const char *summary;     /* one line, lower case, no full stop */
    const char *operands;    /* for the usage line; NULL means "[FILE.cells...]" */
    const char *description; /* paragraphs split by a blank line; indented lines stay as typed */
    const char *example;     /* shell lines */
    const cp_option *options;
    /* The options that --paper stands for, split by spaces. Others on the command line win. */
    const char *paper;
    bool uses_seed;        /* takes --seed */
    bool writes_user_data; /* what it writes is the user's own, and never goes stale */
    /* It changes no frame but those of `writes`, so the others need not wait for its work. */
    bool only_adds;
    /* It merges its blocks, and wants no embedding or loadings that hold only within one. */
    bool merges;
    cp_product product;

    /* Patterns of the frames whose data it needs. The rest are passed on, or skipped, unread.
     * A filter that removes cells or features, or writes a stream from `all_blocks`, needs "*". */
    const char *const *reads;
    /* Patterns of the frames that it makes. Older ones, and all that was made from them, are
     * gone before a callback sees the block, and come back if the new frames say the same. One that
     * the user brought is renamed instead. */
    const char *const *writes;

    /* Every callback is optional, and gets `context`. */
    /* Before any input: checks the options, takes operands, adds to reads and writes. */
    cp_status (*prepare)(cp_job *job, void *context);
    /* Changes one block in place. The driver then writes it, unless no cell is left, and frees
     * it. New frames are recorded as made from all that the callback read. */
    cp_status (*each_block)(cp_job *job, cp_block *block, void *context);
    /* The same, after `each_block` or in place of it, for work that touches nothing but its own
     * block. Several blocks may be at it at once. */
    cp_status (*each_block_parallel)(cp_job *job, cp_block *block, void *context);
    /* In place of those: gets the whole input in job->block, and calls cp_job_emit. */
    cp_status (*all_blocks)(cp_job *job, void *context);
    /* In place of all three: reads no stream, and calls cp_job_emit. */
    cp_status (*produce)(cp_job *job, void *context);
    /* After the last block. */
    cp_status (*finish)(cp_job *job, void *context);
    void *context;
} cp_filter;

/* The whole of a program's main. Returns the exit status. */
int cp_filter_run(const cp_filter *filter, int argc, char **argv);

/* For `prepare`: patterns that depend on the options. */
void cp_job_reads(cp_job *job, const char *format, ...) CP_PRINTF(2, 3);
void cp_job_writes(cp_job *job, const char *format, ...) CP_PRINTF(2, 3);
/* For `prepare`: removes and returns the first operand, or NULL if there is none. */
const char *cp_job_take_operand(cp_job *job);

/* Signs the block's new frames, adds this stage to its history, and writes it. The caller may
 * free it afterwards, and must not read its matrices again. */
cp_status cp_job_emit(cp_job *job, cp_block *block);
/* Reads every frame of a second stream, such as a reference, into job->arena. */
cp_status cp_job_read_file(cp_job *job, const char *path, cp_block ***blocks, int64_t *count);
/* A generator keyed by --seed and the block's name. */
cp_random cp_job_random(const cp_job *job, const cp_block *block);

#endif
