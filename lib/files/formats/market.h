/* Matrix Market files in coordinate form. */
#ifndef CP_FORMATS_MARKET_H
#define CP_FORMATS_MARKET_H

#include "linalg/matrix.h"
#include "text/lines.h"

typedef struct {
    int64_t rows, cols, entries;
    bool pattern;   /* entries have no value, and count as 1 */
    bool symmetric; /* an entry off the diagonal stands for its mirror image too */
} cp_market;

bool cp_is_market(const char *first_line);
/* Reads up to and including the size line. */
cp_status cp_market_header(cp_lines *lines, cp_market *out);
/* Reads the rest, with a row for each cell. The caller has checked that the sizes are within the
 * limits. Memory follows the entries found, not those promised. The rows are not tidy. */
cp_status cp_market_entries(cp_arena *arena, cp_lines *lines, const cp_market *header,
                            bool cells_in_rows, cp_sparse *out);

#endif
