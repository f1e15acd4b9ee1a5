/* Counts as delimited text. Only the entries that are not zero are kept in memory. */
#ifndef CP_FORMATS_DENSE_H
#define CP_FORMATS_DENSE_H

#include "formats/dataset.h"
#include "text/lines.h"

/* Reads a table with a name for each row and column, genes either way round, or the long form of
 * UMI-tools: columns gene, cell and count. */
cp_status cp_read_count_table(cp_arena *arena, cp_lines *lines, const cp_read_options *options,
                              cp_dataset *out);

#endif
