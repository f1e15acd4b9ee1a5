/* The lists of barcodes or features that go with a Matrix Market file. */
#ifndef CP_FORMATS_LIST_H
#define CP_FORMATS_LIST_H

#include "base/names.h"
#include "text/bytes.h"

enum { CP_LIST_COLUMNS = 6 }; /* any more are ignored */

typedef struct {
    const char *path;
    int64_t count;
    int columns;
    const char **column[CP_LIST_COLUMNS]; /* a short line has "" in the rest */
} cp_list;

/* Fields are split at tabs, or at commas in a .csv file. A list of `features` that has no tab may
 * also have as many commas, or semicolons, in every line. Empty lines are skipped. */
cp_status cp_read_list(cp_arena *arena, const cp_file *file, bool features, cp_list *out);
/* True if the list has `count` items, or that many under what is plainly a header. */
bool cp_list_fits(const cp_list *list, int64_t count);
/* For a list that fits: removes its header, and the row numbers that R or pandas put with one. */
void cp_list_trim(cp_list *list, int64_t count);

#endif
