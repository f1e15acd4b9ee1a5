/* The long form of a count table, as UMI-tools writes it: a line for each gene in each cell. */
#ifndef CP_FORMATS_PAIRS_H
#define CP_FORMATS_PAIRS_H

#include "formats/dataset.h"
#include "text/records.h"

/* True if the header has gene, cell and count, or their like, in any order and letter case. */
bool cp_is_pairs_header(const cp_words *header);
/* Reads the lines after such a header. Other columns are passed over. Names are numbered in order
 * of first appearance. */
cp_status cp_read_pairs(cp_arena *arena, cp_lines *lines, char separator, const cp_words *header,
                        cp_dataset *out);

#endif
