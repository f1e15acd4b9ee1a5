/* Splitting delimited text into records and fields. */
#ifndef CP_TEXT_RECORDS_H
#define CP_TEXT_RECORDS_H

#include "base/names.h"
#include "text/lines.h"

/* Splits lines into fields, with the quoting of CSV. Spaces around a field are dropped, and when
 * the separator is a space, several count as one. */
typedef struct cp_splitter cp_splitter;

cp_splitter *cp_splitter_new(cp_arena *arena, char separator);
/* Has it take a stray quote as an ordinary character. */
void cp_splitter_relax(cp_splitter *splitter);

typedef enum {
    CP_RECORD_WHOLE,
    CP_RECORD_OPEN,      /* a quoted field goes on in the next line */
    CP_RECORD_MISQUOTED, /* the splitter is then of no more use */
} cp_record_state;

/* Takes a line without its ending. The fields last until the next call. */
cp_record_state cp_split_record(cp_splitter *splitter, const char *line, int64_t length,
                                cp_words *fields);
/* Reads the next record that is not blank. It has no fields at the end of the file. */
cp_status cp_next_record(cp_lines *lines, cp_splitter *splitter, cp_words *fields);
/* The number of fields up to the last that is not empty. */
int64_t cp_record_width(const cp_words *fields);
/* True for "", "NA" and their like. */
bool cp_is_missing(const char *text);
/* True if the names differ only in letter case, or in the spaces, points and underscores between
 * their words: "Sample Id" and "sample_id". */
bool cp_are_same_words(const char *a, const char *b);

#endif
