/* Moving a stream's bytes between files, pipes and memory, with as few copies as Linux allows. */
#ifndef CP_STREAM_CHANNEL_H
#define CP_STREAM_CHANNEL_H

#include "stream/store.h"

#include <stdbool.h>

enum { CP_LENDING_FILES = 100 }; /* of a thousand input files, only about this many stay open */

typedef struct cp_stream_source cp_stream_source;

/* Where bytes go: `file` at its own position, or with `offset` >= 0 at that one. */
typedef struct {
    int file;
    int64_t offset;
    const char *name; /* for messages; NULL for a temporary file */
} cp_sink;

cp_stream_source *cp_source_new(cp_arena *arena, int file);
/* The bytes that are ready, at least `wanted` unless the input ends first. They stay unread. */
cp_status cp_source_peek(cp_stream_source *source, int64_t wanted, const char **bytes,
                         int64_t *count);
/* The next line without its line feed. It is valid until the next call. */
cp_status cp_source_line(cp_stream_source *source, int64_t longest, char **line);
/* Unless `onward` is NULL, the bytes go there too. */
cp_status cp_source_read(cp_stream_source *source, unsigned char *out, int64_t count,
                         cp_sink *onward);
/* If the source is a regular file, points `payload` at its next payload->bytes, which the caller
 * then skips. The payload is valid as long as the source's arena. */
bool cp_source_lend(cp_stream_source *source, cp_payload *payload);
cp_status cp_source_skip(cp_stream_source *source, int64_t count);
cp_status cp_source_send(cp_stream_source *source, cp_sink *sink, int64_t count);

/* Enlarges the file's buffer, if it is a pipe. */
void cp_widen_pipe(int file);
cp_status cp_sink_write(cp_sink *sink, const void *bytes, int64_t count);
cp_status cp_sink_payload(cp_sink *sink, const cp_payload *payload);

#endif
