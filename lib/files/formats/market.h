/* Matrix Market files in coordinate form. */
#ifndef CP_FORMATS_MARKET_H
#define CP_FORMATS_MARKET_H

#include "formats/entries.h"
#include "text/lines.h"

typedef struct {
    int64_t rows, cols, entries;
    bool pattern;   /* entries have no value, and count as 1 */
    bool symmetric; /* an entry off the diagonal stands for its mirror image too */
} cp_market;

bool cp_is_market(const char *first_line);
/* Reads up to and including the size line. */
cp_status cp_market_header(cp_lines *lines, cp_market *out);
/* Takes the next entries, in the file's order and numbered from 0, with its rows as cells. Calls
 * come one at a time, from any thread. */
typedef cp_status (*cp_entry_sink)(const cp_triples *entries, void *context);
/* Reads the rest. The caller has checked that the sizes are within the limits. */
cp_status cp_market_entries(cp_lines *lines, const cp_market *header, cp_entry_sink sink,
                            void *context);

#endif
