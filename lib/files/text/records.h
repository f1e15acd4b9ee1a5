/* Delimited text: where a table starts, what separates its fields, and what they say. */
#ifndef CP_TEXT_RECORDS_H
#define CP_TEXT_RECORDS_H

#include "base/names.h"
#include "text/lines.h"

/* Splits lines into fields, with the quoting of CSV. Spaces around a field are dropped, and when
 * the separator is a space, several count as one. */
typedef struct cp_splitter cp_splitter;

cp_splitter *cp_splitter_new(cp_arena *arena, char separator);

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

/* Finds the separator from the first lines, and passes over any titles above the header. */
cp_status cp_find_header(cp_arena *arena, cp_lines *lines, char *separator);

/* One finite number. A comma is a decimal mark in a file of semicolons, and elsewhere if it
 * cannot be separating thousands. */
bool cp_parse_field(const char *text, char separator, double *value);
/* True for "", "NA" and their like. */
bool cp_is_missing(const char *text);

/* What the mark '.' or ',' in a value shows. "1.234" may mean 1234, unless another value, such as
 * "0.5", shows that the mark is a decimal one. So the greatest verdict holds for all. */
typedef enum { CP_NO_MARK, CP_DOUBTFUL_MARK, CP_DECIMAL_MARK } cp_number_mark;

cp_number_mark cp_judge_mark(const char *text, char mark);

/* The points in a table of counts. Counts run into thousands, and the locales that group them with
 * a point save tables with semicolons or tabs. Start from {0}. */
typedef struct {
    cp_number_mark verdict;
    int64_t line; /* where it was reached */
} cp_points;

/* False if no further value can make the table doubtful. */
bool cp_points_matter(const cp_points *points, char separator);
void cp_points_add(cp_points *points, cp_number_mark verdict, int64_t line);
/* Fails if every point could be separating thousands. */
cp_status cp_points_check(const cp_points *points, const cp_lines *lines);

#endif
