/* The decimal mark of numbers in a table.
 *
 * It may be a point or a comma. But in 1.234 or 1,234 the mark could be separating thousands, so
 * such a value stands only if its mark is the one that other values show, as 0.5 does, or, where
 * none shows any, the one that is usual with the table's separator. */
#ifndef CP_TEXT_MARKS_H
#define CP_TEXT_MARKS_H

#include "text/lines.h"

/* One finite number, with either mark. */
bool cp_parse_field(const char *text, double *value);

typedef struct {
    int64_t line; /* 0 if there is none */
    char text[sizeof "-123.456"];
} cp_doubtful_number;

/* What the numbers of a column, or of a table of counts, have shown of the point and the comma. */
typedef struct {
    char usual; /* or 0 */
    bool shown[2];
    cp_doubtful_number first[2];
} cp_marks;

/* Counts run into thousands, and are saved with tabs in any locale: there no mark is usual. */
cp_marks cp_marks_for(char separator, bool counts);
void cp_marks_add(cp_marks *marks, const char *number, int64_t line);
void cp_marks_join(cp_marks *marks, const cp_marks *later);
/* True while numbers with a point still need to be added. */
bool cp_marks_doubt_points(const cp_marks *marks);
/* A value that cannot stand, or NULL. */
const cp_doubtful_number *cp_marks_doubt(const cp_marks *marks);
/* The error for such a value, if there is one. */
cp_status cp_marks_check(const cp_marks *marks, const cp_lines *lines);

#endif
