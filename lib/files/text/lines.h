/* The lines of a text file or pipe, plain or gzipped.
 *
 * A line may end in LF, CRLF or CR, and the last needs no ending. A byte order mark is dropped.
 * Cut or damaged gzip data, a NUL byte and a line past the limit are errors that name the file. */
#ifndef CP_TEXT_LINES_H
#define CP_TEXT_LINES_H

#include "text/bytes.h"

enum {
    CP_MAX_TEXT_LINE = 1 << 28, /* bytes */
    CP_RUN_PADDING = 64,        /* readable bytes after a run's text, the first of them NUL */
};

typedef struct cp_lines cp_lines;

/* "-" is standard input. The file is closed with `arena`. */
cp_status cp_lines_open(cp_arena *arena, const char *path, cp_lines **out);
/* The lines of bytes that are open and still unread. */
cp_lines *cp_lines_of(cp_arena *arena, cp_bytes *bytes);
/* The path, for messages. */
const char *cp_lines_name(const cp_lines *lines);

/* The next line without its ending, or NULL after the last. The caller may change it; it lasts
 * until the next call. */
cp_status cp_lines_next(cp_lines *lines, char **line);
/* As cp_lines_next, but the line stays unread and must not be changed. */
cp_status cp_lines_peek(cp_lines *lines, const char **line);
/* Shows the next `most` lines, with their endings, or fewer if the file ends or they are very long.
 * They stay unread. */
cp_status cp_lines_ahead(cp_lines *lines, int most, const char **text, int64_t *size);
/* The number, from 1, of the line that cp_lines_next gave last. */
int64_t cp_lines_number(const cp_lines *lines);

/* An error that reads "PATH: line N: cause". */
void cp_set_line_error(const cp_lines *lines, int64_t number, const char *format, ...)
    CP_PRINTF(3, 4);
#define cp_fail_at(...) (cp_set_line_error(__VA_ARGS__), CP_FAILED)

/* A few hundred kilobytes of whole lines, each ending in LF alone. */
typedef struct {
    char *text; /* may be changed */
    int64_t size;
    int64_t first, count; /* the number of the first line, and how many there are */
    cp_arena *arena;      /* for `result` */
    void *result;         /* the callbacks' own: NULL at first, then kept from run to run */
} cp_line_run;

/* Reads all the remaining lines, so that inflating and parsing overlap. `parse` is called on any
 * thread, on several runs at once, and leaves what it finds, problems too, in run->result. `keep`
 * then gets the runs one at a time and in order; its first failure ends the reading. */
cp_status cp_lines_each(cp_lines *lines, void (*parse)(cp_line_run *run, const void *context),
                        cp_status (*keep)(cp_line_run *run, void *context), void *context);

bool cp_is_utf8(const char *text);

/* Cuts `line` at each `separator`, in place. Stores the first `most` fields, and returns how
 * many there are in all. */
int64_t cp_split_line(char *line, char separator, char **field, int64_t most);
/* Drops the spaces around such a field, and then a pair of quotes. */
char *cp_unwrap_field(char *field);

#endif
