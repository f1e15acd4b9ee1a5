/* What each column of a dense count table holds, judged from its header and first rows. */
#ifndef CP_FORMATS_HEADING_H
#define CP_FORMATS_HEADING_H

#include "text/records.h"

typedef struct {
    int64_t fields;     /* in a row */
    int64_t name_at;    /* the field with the row's name */
    const char *corner; /* what the header calls that */
    cp_words values;    /* the names of the columns of values ... */
    int64_t *value_at;  /* ... and the field of each */
    cp_words notes;     /* the same for columns that describe the rows, such as gene symbols */
    int64_t *note_at;
} cp_heading;

/* `header` is the record just read from `lines`, of which no more is consumed. A column is a note
 * if it has text and no number in the first rows, or is one of featureCounts's, such as Length. */
cp_status cp_read_heading(cp_arena *arena, cp_lines *lines, char separator, const cp_words *header,
                          cp_heading *out);

#endif
