/* Which condition is the control, going by its name. */
#ifndef CP_COMPARE_REFERENCE_H
#define CP_COMPARE_REFERENCE_H

#include "base/names.h"

/* The level whose name is made the most of words such as control, WT or untreated. Of equals, and
 * if no name has such a word, it is the one that the first item has. */
int32_t cp_guess_reference(cp_arena *arena, const cp_labels *conditions);

/* Whether the name of a column of numbers says that they are labels, as with donor or pool_id. */
bool cp_names_labels(const char *column);

#endif
