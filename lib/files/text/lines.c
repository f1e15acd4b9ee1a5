#include "text/lines.h"

#include "text/turns.h"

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

/* Makes room for `size` more bytes and what may follow them, and returns their place. */
static char *make_room(cp_lines *lines, int64_t size)
{
    buffer *to = &lines->held;
    if (to->start > 0)
        memmove(to->text, to->text + to->start, to->end - to->start);
    to->end -= to->start;
    to->start = 0;
    to->text =
        cp_reserve(lines->arena, to->text, &to->capacity, to->end + size + 1 + CP_RUN_PADDING, 1);
    return to->text + to->end;
}

/* Adds the bytes in that place to the unread text. At the end of the file, closes the last line. */
static cp_status accept_bytes(cp_lines *lines, int64_t size, bool last)
{
    char *fresh = lines->held.text + lines->held.end;
    lines->ended = last;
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
    lines->held.end += size;
    return CP_OK;
}

static cp_status check_line_size(const cp_lines *lines, int64_t size)
{
    if (size > CP_MAX_TEXT_LINE)
        return cp_fail("%s: a line is longer than the limit of %d MB", cp_lines_name(lines),
                       CP_MAX_TEXT_LINE >> 20);
    return CP_OK;
}

/* The length, with its ending, of the line that starts `skip` bytes into the unread text. It is
 * 0 at the end of the file. */
static cp_status measure_line(cp_lines *lines, int64_t skip, int64_t *length)
{
    const buffer *in = &lines->held;
    for (int64_t seen = 0;;) {
        const char *line = in->text + in->start + skip;
        const int64_t size = in->end - in->start - skip;
        const char *end = memchr(line + seen, '\n', size - seen);
        *length = end ? end + 1 - line : 0;
        if (end || lines->ended)
            return CP_OK;
        CP_TRY(check_line_size(lines, seen = size));
        int64_t got;
        CP_TRY(cp_bytes_read(lines->bytes, make_room(lines, STEP), STEP, &got));
        CP_TRY(accept_bytes(lines, got, got < STEP));
    }
}

cp_status cp_lines_next(cp_lines *lines, char **line)
{
    int64_t length;
    *line = NULL;
    CP_TRY(measure_line(lines, 0, &length));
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
        CP_TRY(measure_line(lines, *size, &length));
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

/* Threads take bytes in turn, inflate them at once where the file allows, cut them into lines in
 * turn, parse at once, and keep their results in turn. */
typedef struct {
    cp_lines *lines;
    void (*parse)(cp_line_run *run, const void *context);
    cp_status (*keep)(cp_line_run *run, void *context);
    void *context;
    pthread_mutex_t taking;
    int64_t tickets;
    bool closed;      /* nothing more is to be taken */
    int64_t searched; /* unread bytes that are known to hold no line's end */
    cp_turns *cutting, *keeping;
} relay;

typedef struct {
    cp_parcel parcel;
    buffer text;
    cp_line_run run;
    const char *cause; /* of a failure */
} runner;

/* Adds the parcel to the unread text, whose whole lines, if any, then become the run. */
static cp_status cut_run(relay *team, runner *own)
{
    cp_lines *lines = team->lines;
    const cp_parcel *parcel = &own->parcel;
    char *fresh = make_room(lines, parcel->size);
    if (parcel->size > 0)
        memcpy(fresh, parcel->data, parcel->size);
    if (!lines->ended)
        CP_TRY(accept_bytes(lines, parcel->size, parcel->size == 0));
    const buffer all = lines->held;
    const char *last = memrchr(all.text + team->searched, '\n', all.end - team->searched);
    const int64_t size = last ? last + 1 - all.text : 0, rest = team->searched = all.end - size;
    if (!last)
        return check_line_size(lines, rest);
    lines->held = (buffer){.text = own->text.text, .capacity = own->text.capacity};
    own->text = all;
    memcpy(make_room(lines, rest), last + 1, rest);
    lines->held.end = rest;
    memset(all.text + size, 0, CP_RUN_PADDING);
    own->run.text = all.text;
    own->run.size = size;
    own->run.first = lines->number + 1;
    lines->number += own->run.count = count_lines(all.text, size);
    return CP_OK;
}

/* The cause is copied at once, before another thread can fail. */
static cp_status noting(runner *own, cp_status status)
{
    if (status != CP_OK)
        own->cause = cp_format(own->run.arena, "%s", cp_error());
    return status;
}

/* Returns false when this thread has nothing more to do. */
static bool run_one_leg(relay *team, runner *own)
{
    cp_bytes *bytes = team->lines->bytes;
    own->parcel.size = own->run.size = 0;
    pthread_mutex_lock(&team->taking);
    cp_status status = team->closed ? CP_OK : noting(own, cp_bytes_take(bytes, STEP, &own->parcel));
    const bool last = team->closed = status != CP_OK || own->parcel.size == 0;
    const int64_t ticket = team->tickets++;
    pthread_mutex_unlock(&team->taking);
    if (!last)
        status = noting(own, cp_parcel_inflate(bytes, &own->parcel));

    if (cp_await_turn(team->cutting, ticket) == CP_OK && status == CP_OK)
        status = noting(own, cut_run(team, own));
    cp_end_turn(team->cutting, status, own->cause);
    if (own->run.size > 0)
        team->parse(&own->run, team->context);

    const cp_status earlier = cp_await_turn(team->keeping, ticket);
    if (earlier == CP_OK && own->run.size > 0)
        status = noting(own, team->keep(&own->run, team->context));
    cp_end_turn(team->keeping, status, own->cause);
    return !last && earlier == CP_OK && status == CP_OK;
}

cp_status cp_lines_each(cp_lines *lines, void (*parse)(cp_line_run *run, const void *context),
                        cp_status (*keep)(cp_line_run *run, void *context), void *context)
{
    relay team = {.lines = lines,
                  .parse = parse,
                  .keep = keep,
                  .context = context,
                  .taking = PTHREAD_MUTEX_INITIALIZER,
                  .closed = lines->ended,
                  .cutting = cp_turns_new(lines->arena),
                  .keeping = cp_turns_new(lines->arena)};
#pragma omp parallel num_threads(lines->ended ? 1 : CP_MIN(omp_get_max_threads(), MOST_THREADS))
    {
        cp_arena *arena = cp_arena_new(lines->arena);
        runner own = {.parcel.arena = arena, .run.arena = arena};
        while (run_one_leg(&team, &own))
            continue;
        cp_release(own.text.text);
        cp_arena_free(arena);
    }
    return cp_turns_outcome(team.keeping);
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

char *cp_unwrap_field(char *field)
{
    field += strspn(field, " ");
    char *end = field + strlen(field);
    while (end > field && end[-1] == ' ')
        end--;
    if (end - field >= 2 && *field == '"' && end[-1] == '"') {
        field++;
        end--;
    }
    *end = 0;
    return field;
}
