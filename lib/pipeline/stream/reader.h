/* Reading a stream, a block at a time. */
#ifndef CP_STREAM_READER_H
#define CP_STREAM_READER_H

#include "stream/writer.h"

typedef enum {
    CP_KEEP,  /* hold its data */
    CP_SKIP,  /* list it in the block, without its data */
    CP_PASS,  /* list it, and send its data straight to the writer */
    CP_SHARE, /* hold its data, and send it straight to the writer too */
    CP_DROP,  /* leave it out, and note that in block->dropped */
} cp_fate;

/* Decides what becomes of each frame of a block, as its header arrives. `bytes` is its size, were
 * all its rows like those of the first piece. */
typedef struct {
    cp_fate (*decide)(void *context, cp_block *block, cp_frame *frame, double bytes);
    void *context;
    cp_writer *writer;
} cp_route;

typedef struct cp_reader cp_reader;

/* With no route, every frame is kept. Frames outside blocks are always kept, in `common`, but
 * one that several segments hold is dropped: each copy speaks of only some of the batches. */
cp_reader *cp_reader_new(cp_arena *arena, const cp_route *route, cp_block *common);
/* Starts on a file, or on the next one: several files are read as one stream. */
void cp_reader_open(cp_reader *reader, int file);
/* The next block, which the caller may free, or NULL at a clean end of the file. */
cp_status cp_reader_next(cp_reader *reader, cp_block **out);

#endif
