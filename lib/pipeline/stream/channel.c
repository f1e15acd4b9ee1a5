#include "stream/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <omp.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    LOOK_AHEAD = 512, /* small, since what is read ahead of a header cannot be spliced */
    COPY_SIZE = 1 << 18,
    PIPE_FOR_A_THREAD = 1 << 18,
    LARGEST_PIPE = 1 << 20,
    LEAST_LENT = 1 << 14,
    MOST_DESCRIPTORS = CP_LENDING_FILES + 28, /* and those that are open for other ends */
};

struct cp_stream_source {
    cp_arena *arena;
    int file;
    char *buffer;
    int64_t capacity, next, end; /* the unread bytes are buffer[next .. end) */
    cp_sink discard;
    bool lends;
    int kept; /* a descriptor of the file for lent payloads, or -1 before the first */
};

static cp_status ended_early(void)
{
    return cp_fail("the stream ends early: it is cut off, or " CP_EARLIER_FAILURE);
}

static cp_status cannot_read(void)
{
    return cp_fail("cannot read the stream: %s", strerror(errno));
}

/* A user's pipes share a quota. Jobs with more threads are fewer, so each may take more of it. */
void cp_widen_pipe(int file)
{
    fcntl(file, F_SETPIPE_SZ, CP_MIN(omp_get_max_threads() * PIPE_FOR_A_THREAD, LARGEST_PIPE));
}

static void close_files(void *object)
{
    const cp_stream_source *source = object;
    if (source->kept >= 0)
        close(source->kept);
    if (source->discard.file >= 0)
        close(source->discard.file);
}

cp_stream_source *cp_source_new(cp_arena *arena, int file)
{
    cp_stream_source *source = CP_NEW(arena, cp_stream_source, 1);
    struct stat status;
    *source = (cp_stream_source){
        .arena = arena, .file = file, .discard = {-1, -1, "/dev/null"}, .kept = -1};
    source->lends = fstat(file, &status) == 0 && S_ISREG(status.st_mode);
    source->buffer = cp_reserve(arena, NULL, &source->capacity, LOOK_AHEAD, 1);
    cp_arena_defer(arena, close_files, source);
    cp_widen_pipe(file);
    return source;
}

/* Reads up to `most` more bytes into the buffer; *got is 0 at the end of the input. */
static cp_status fill(cp_stream_source *source, int64_t most, int64_t *got)
{
    source->end -= source->next;
    memmove(source->buffer, source->buffer + source->next, (size_t)source->end);
    source->next = 0;
    source->buffer =
        cp_reserve(source->arena, source->buffer, &source->capacity, source->end + most, 1);
    *got = read(source->file, source->buffer + source->end, (size_t)most);
    if (*got < 0)
        return cannot_read();
    source->end += *got;
    return CP_OK;
}

cp_status cp_source_peek(cp_stream_source *source, int64_t wanted, const char **bytes,
                         int64_t *count)
{
    for (int64_t got = 1; got && source->end - source->next < wanted;)
        CP_TRY(fill(source, LOOK_AHEAD, &got));
    *bytes = source->buffer + source->next;
    *count = source->end - source->next;
    return CP_OK;
}

cp_status cp_source_line(cp_stream_source *source, int64_t longest, char **line)
{
    for (int64_t seen = 0;;) {
        const int64_t ready = source->end - source->next;
        *line = source->buffer + source->next;
        char *stop = memchr(*line + seen, '\n', (size_t)(ready - seen));
        if (stop && !memchr(*line, 0, (size_t)(stop - *line))) {
            *stop = 0;
            source->next += stop + 1 - *line;
            return CP_OK;
        }
        if (stop || ready > longest)
            return cp_fail("the stream is damaged: a header line is not text");
        int64_t got;
        CP_TRY(fill(source, LOOK_AHEAD, &got));
        if (!got)
            return ended_early();
        seen = ready;
    }
}

/* Consumes up to *count bytes of the buffer, lowers *count to match, and returns how many. */
static int64_t take_ready(cp_stream_source *source, int64_t *count, const char **bytes)
{
    const int64_t taken = CP_MIN(*count, source->end - source->next);
    *bytes = source->buffer + source->next;
    source->next += taken;
    *count -= taken;
    return taken;
}

/* Between two pipes, tee hands the pages on before they are read. What it did not is written. */
cp_status cp_source_read(cp_stream_source *source, unsigned char *out, int64_t count,
                         cp_sink *onward)
{
    const char *ready;
    int64_t got = take_ready(source, &count, &ready), ahead = 0;
    memcpy(out, ready, (size_t)got);
    for (;; count -= got) {
        if (onward && ahead <= 0)
            CP_TRY(cp_sink_write(onward, out, got));
        ahead -= got;
        out += got;
        if (count == 0)
            return CP_OK;
        if (onward && ahead <= 0)
            ahead = tee(source->file, onward->file, (size_t)count, 0);
        got = read(source->file, out, (size_t)(ahead > 0 ? ahead : count));
        if (got <= 0)
            return got ? cannot_read() : ended_early();
    }
}

static cp_status cannot_write(const cp_sink *sink)
{
    if (!sink->name)
        return cp_temporary_file_failed();
    return cp_fail("cannot write %s: %s", sink->name, strerror(errno));
}

cp_status cp_sink_write(cp_sink *sink, const void *bytes, int64_t count)
{
    for (const char *next = bytes; count > 0;) {
        const ssize_t put = sink->offset < 0
                                ? write(sink->file, next, (size_t)count)
                                : pwrite(sink->file, next, (size_t)count, sink->offset);
        if (put < 0)
            return cannot_write(sink);
        sink->offset += sink->offset < 0 ? 0 : put;
        next += put;
        count -= put;
    }
    return CP_OK;
}

/* Moves bytes inside the kernel, and returns how many. splice needs a pipe at one end, and
 * sendfile a file to read. It stops short where neither applies, and on any error, which the plain
 * copy that follows reports. */
static int64_t splice_bytes(int file, int64_t *offset, cp_sink *sink, int64_t count)
{
    int64_t moved = 0;
    while (moved < count) {
        const size_t rest = (size_t)(count - moved);
        ssize_t step =
            splice(file, offset, sink->file, sink->offset < 0 ? NULL : &sink->offset, rest, 0);
        if (step < 0 && errno == EINVAL && sink->offset < 0)
            step = sendfile(sink->file, file, offset, rest);
        if (step <= 0)
            break;
        moved += step;
    }
    return moved;
}

cp_status cp_source_send(cp_stream_source *source, cp_sink *sink, int64_t count)
{
    const char *ready;
    int64_t taken = take_ready(source, &count, &ready);
    CP_TRY(cp_sink_write(sink, ready, taken));
    /* A splice into a temporary file locks the pipe while pages are found, and its writer spins. */
    if (sink->offset < 0)
        count -= splice_bytes(source->file, NULL, sink, count);
    while (count > 0) {
        CP_TRY(fill(source, CP_MIN(count, COPY_SIZE), &taken));
        if (!taken)
            return ended_early();
        taken = take_ready(source, &count, &ready);
        CP_TRY(cp_sink_write(sink, ready, taken));
    }
    return CP_OK;
}

bool cp_source_lend(cp_stream_source *source, cp_payload *payload)
{
    if (!source->lends || payload->bytes < LEAST_LENT)
        return false;
    if (source->kept < 0)
        source->kept = fcntl(source->file, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    const int64_t read_to = lseek(source->file, 0, SEEK_CUR);
    source->lends = source->kept >= 0 && read_to >= 0;
    if (source->kept >= MOST_DESCRIPTORS) {
        close(source->kept);
        source->kept = -1;
        source->lends = false;
    }
    if (source->lends)
        *payload = (cp_payload){.bytes = payload->bytes,
                                .file = source->kept,
                                .offset = read_to - (source->end - source->next),
                                .in_input = true};
    return source->lends;
}

/* A seek past the end of a cut file succeeds, but the next header line is then missing. */
cp_status cp_source_skip(cp_stream_source *source, int64_t count)
{
    const char *ready;
    take_ready(source, &count, &ready);
    if (!count || lseek(source->file, count, SEEK_CUR) >= 0)
        return CP_OK;
    if (source->discard.file < 0)
        source->discard.file = open(source->discard.name, O_WRONLY | O_CLOEXEC);
    return cp_source_send(source, &source->discard, count);
}

cp_status cp_sink_payload(cp_sink *sink, const cp_payload *payload)
{
    if (payload->memory)
        return cp_sink_write(sink, payload->memory, payload->bytes);
    cp_payload rest = *payload;
    if (rest.file >= 0)
        rest.bytes -= splice_bytes(rest.file, &rest.offset, sink, rest.bytes);
    if (!rest.bytes)
        return CP_OK;
    unsigned char *bytes = CP_RAW(NULL, unsigned char, rest.bytes);
    cp_status status = cp_store_read(&rest, bytes);
    if (status == CP_OK)
        status = cp_sink_write(sink, bytes, rest.bytes);
    cp_release(bytes);
    return status;
}
