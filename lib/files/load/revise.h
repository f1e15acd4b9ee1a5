/* Laying a table's column over one that a block has already. */
#ifndef CP_LOAD_REVISE_H
#define CP_LOAD_REVISE_H

#include "load/columns.h"

/* `column` has a value for each of the frame's rows, and `row` is negative where the table had
 * none. Those rows get the frame's value, as do the rows whose value is the frame's as `show`, R or
 * a spreadsheet prints it. *changed counts the others. */
cp_status cp_revise_column(cp_block *block, const cp_frame *old, const int32_t *row,
                           cp_column *column, int64_t *changed);
/* Whether the rows of `embedding` are those of the frame, as printed. */
cp_status cp_is_same_embedding(cp_block *block, const cp_frame *old, const int32_t *row,
                               const cp_embedding *embedding, bool *same);

#endif
