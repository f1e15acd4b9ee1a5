#include "text/lines.h"

#include <iconv.h>
#include <inttypes.h>
#include <omp.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Bytes read at a time: a run and its results stay in a core's cache. Fuzzing makes it tiny, so
 * that small inputs cross its boundaries. */
#ifndef CP_LINES_STEP
#define CP_LINES_STEP (1 << 18)
#endif

enum {
    STEP = CP_LINES_STEP,
    MOST_THREADS = 8,
    MESSAGE = 2048,
};

/* The unread text is text[start .. end). */
typedef struct {
    char *text;
    int64_t start, end, capacity;
} buffer;

struct cp_lines {
    cp_arena *arena;
    cp_bytes *bytes;
    buffer held;
    char *peeked;
    int64_t number;
    bool started, after_cr, open_line, ended;
};

cp_lines *cp_lines_of(cp_arena *arena, cp_bytes *bytes)
{
    cp_lines *lines = CP_NEW(arena, cp_lines, 1);
    lines->arena = arena;
    lines->bytes = bytes;
    lines->held.text = cp_reserve(arena, NULL, &lines->held.capacity, 1, 1);
    return lines;
}

cp_status cp_lines_open(cp_arena *arena, const char *path, cp_lines **out)
{
    cp_bytes *bytes;
    CP_TRY(cp_bytes_open(arena, &(cp_file){.path = path}, &bytes));
    *out = cp_lines_of(arena, bytes);
    return CP_OK;
}

const char *cp_lines_name(const cp_lines *lines)
{
    return cp_bytes_name(lines->bytes);
}

int64_t cp_lines_number(const cp_lines *lines)
{
    return lines->number;
}

void cp_set_line_error(const cp_lines *lines, int64_t number, const char *format, ...)
{
    char cause[MESSAGE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    cp_set_error("%s: line %" PRId64 ": %s", cp_lines_name(lines), number, cause);
}

/* Turns CR and CRLF into LF, and returns the new size. */
static int64_t unify_endings(cp_lines *lines, char *text, int64_t size)
{
    if (!lines->after_cr && !memchr(text, '\r', size))
        return size;
    int64_t kept = 0;
    bool after_cr = lines->after_cr;
    for (int64_t i = 0; i < size; i++) {
        const char byte = text[i];
        text[kept] = (char)(byte == '\r' ? '\n' : byte);
        kept += !(after_cr && byte == '\n');
        after_cr = byte == '\r';
    }
    lines->after_cr = after_cr;
    return kept;
}

/* Appends one step of the file. At its end, closes the last line. */
static cp_status extend(cp_lines *lines, buffer *to)
{
    memmove(to->text, to->text + to->start, to->end - to->start);
    to->end -= to->start;
    to->start = 0;
    to->text = cp_reserve(lines->arena, to->text, &to->capacity, to->end + STEP + 1, 1);

    char *fresh = to->text + to->end;
    int64_t size;
    CP_TRY(cp_bytes_read(lines->bytes, fresh, STEP, &size));
    lines->ended = size < STEP;
    if (memchr(fresh, 0, size))
        return cp_fail("%s: not UTF-8 text, as it holds NUL bytes; save a spreadsheet or UTF-16 "
                       "text as \"CSV UTF-8\"",
                       cp_lines_name(lines));
    if (!lines->started && size >= 3 && memcmp(fresh, "\xef\xbb\xbf", 3) == 0)
        memmove(fresh, fresh + 3, size -= 3);
    lines->started = true;
    size = unify_endings(lines, fresh, size);
    if (size > 0)
        lines->open_line = fresh[size - 1] != '\n';
    if (lines->ended && lines->open_line)
        fresh[size++] = '\n';
    to->end += size;
    return CP_OK;
}

/* The length, with its ending, of the line that starts `skip` bytes into the unread text. It is
 * 0 at the end of the file. */
static cp_status measure_line(cp_lines *lines, buffer *in, int64_t skip, int64_t *length)
{
    for (int64_t seen = 0;;) {
        const char *line = in->text + in->start + skip;
        const int64_t size = in->end - in->start - skip;
        const char *end = memchr(line + seen, '\n', size - seen);
        *length = end ? end + 1 - line : 0;
        if (end || lines->ended)
            return CP_OK;
        if (size > CP_MAX_TEXT_LINE)
            return cp_fail("%s: a line is longer than the limit of %d MB", cp_lines_name(lines),
                           CP_MAX_TEXT_LINE >> 20);
        seen = size;
        CP_TRY(extend(lines, in));
    }
}

cp_status cp_lines_next(cp_lines *lines, char **line)
{
    int64_t length;
    *line = NULL;
    CP_TRY(measure_line(lines, &lines->held, 0, &length));
    if (length > 0) {
        *line = lines->held.text + lines->held.start;
        (*line)[length - 1] = 0;
        lines->held.start += length;
        lines->number++;
    }
    return CP_OK;
}

cp_status cp_lines_ahead(cp_lines *lines, int most, const char **text, int64_t *size)
{
    const int always = 4;
    int64_t length = 1;
    *size = 0;
    for (int i = 0; i < most && length > 0 && (i < always || *size < STEP); i++) {
        CP_TRY(measure_line(lines, &lines->held, *size, &length));
        *size += length;
    }
    *text = lines->held.text + lines->held.start;
    return CP_OK;
}

cp_status cp_lines_peek(cp_lines *lines, const char **line)
{
    int64_t size;
    CP_TRY(cp_lines_ahead(lines, 1, line, &size));
    cp_release(lines->peeked);
    lines->peeked = size > 0 ? CP_COPY(lines->arena, char, *line, size) : NULL;
    if (size > 0)
        lines->peeked[size - 1] = 0;
    *line = lines->peeked;
    return CP_OK;
}

CP_VECTORISED static int64_t count_lines(const char *text, int64_t size)
{
    enum { STRETCH = 192 }; /* a whole number of vectors whose count fits a byte */
    int64_t count = 0, i = 0;
    for (; i + STRETCH <= size; i += STRETCH) {
        uint8_t some = 0;
        for (int j = 0; j < STRETCH; j++)
            some += text[i + j] == '\n';
        count += some;
    }
    for (; i < size; i++)
        count += text[i] == '\n';
    return count;
}

static void refill(cp_arena *arena, buffer *to, const char *text, int64_t size)
{
    to->text = cp_reserve(arena, to->text, &to->capacity, size + 1, 1);
    memcpy(to->text, text, size);
    to->start = 0;
    to->end = size;
}

/* Reads whole lines into a thread's own buffer. The run is empty at the end of the file. */
static cp_status take_run(cp_lines *lines, buffer *own, cp_line_run *run)
{
    buffer *held = &lines->held;
    int64_t length;
    run->size = 0;
    refill(lines->arena, own, held->text + held->start, held->end - held->start);
    CP_TRY(measure_line(lines, own, 0, &length));
    if (length == 0)
        return CP_OK;
    run->size = (char *)memrchr(own->text, '\n', own->end) + 1 - own->text;
    refill(lines->arena, held, own->text + run->size, own->end - run->size);
    own->text = cp_reserve(lines->arena, own->text, &own->capacity, run->size + CP_RUN_PADDING, 1);
    memset(own->text + run->size, 0, CP_RUN_PADDING);
    run->text = own->text;
    run->first = lines->number + 1;
    run->count = count_lines(run->text, run->size);
    lines->number += run->count;
    return CP_OK;
}

/* Threads read in turn, parse at once, and keep their results in the order of reading. */
typedef struct {
    cp_lines *lines;
    void (*parse)(cp_line_run *run, const void *context);
    cp_status (*keep)(cp_line_run *run, void *context);
    void *context;
    pthread_mutex_t reading, keeping;
    pthread_cond_t turn_ended;
    int64_t tickets, turn;
    bool closed; /* nothing more is to be read */
    cp_status status;
    const char *error;
} relay;

/* Returns false when this thread has nothing more to do. */
static bool run_one_leg(relay *team, buffer *own, cp_line_run *run)
{
    pthread_mutex_lock(&team->reading);
    run->size = 0;
    cp_status status = team->closed ? CP_OK : take_run(team->lines, own, run);
    const char *error = status ? cp_format(team->lines->arena, "%s", cp_error()) : NULL;
    team->closed = run->size == 0;
    const int64_t ticket = team->tickets++;
    pthread_mutex_unlock(&team->reading);

    if (run->size > 0)
        team->parse(run, team->context);

    pthread_mutex_lock(&team->keeping);
    while (team->turn != ticket)
        pthread_cond_wait(&team->turn_ended, &team->keeping);
    if (!team->status && run->size > 0 && (status = team->keep(run, team->context)))
        error = cp_format(team->lines->arena, "%s", cp_error());
    if (!team->status) {
        team->status = status;
        team->error = error;
    }
    const bool go_on = !team->status && run->size > 0;
    team->turn++;
    pthread_cond_broadcast(&team->turn_ended);
    pthread_mutex_unlock(&team->keeping);
    return go_on;
}

cp_status cp_lines_each(cp_lines *lines, void (*parse)(cp_line_run *run, const void *context),
                        cp_status (*keep)(cp_line_run *run, void *context), void *context)
{
    relay team = {.lines = lines,
                  .parse = parse,
                  .keep = keep,
                  .context = context,
                  .reading = PTHREAD_MUTEX_INITIALIZER,
                  .keeping = PTHREAD_MUTEX_INITIALIZER,
                  .turn_ended = PTHREAD_COND_INITIALIZER};
#pragma omp parallel num_threads(lines->ended ? 1 : CP_MIN(omp_get_max_threads(), MOST_THREADS))
    {
        buffer own = {0};
        cp_line_run run = {.arena = cp_arena_new(lines->arena)};
        while (run_one_leg(&team, &own, &run))
            continue;
        cp_release(own.text);
        cp_arena_free(run.arena);
    }
    if (team.status)
        cp_set_error("%s", team.error);
    return team.status;
}

bool cp_is_utf8(const char *text)
{
    while (*text && !(*text & 0x80))
        text++;
    size_t left = strlen(text);
    if (left == 0)
        return true;
    iconv_t decoder = iconv_open("WCHAR_T", "UTF-8");
    for (const char *before = NULL; left > 0 && text != before;) {
        char sink[1024], *to = sink;
        size_t room = sizeof sink;
        before = text;
        iconv(decoder, (char **)&text, &left, &to, &room);
    }
    iconv_close(decoder);
    return left == 0;
}

int64_t cp_split_line(char *line, char separator, char **field, int64_t most)
{
    for (int64_t count = 0;; count++) {
        if (count < most)
            field[count] = line;
        line = strchr(line, separator);
        if (!line)
            return count + 1;
        *line++ = 0;
    }
}
