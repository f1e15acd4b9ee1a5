/* Counts as molecules, for the models that draw or thin them one by one. */
#ifndef CP_CLEAN_WHOLE_COUNTS_H
#define CP_CLEAN_WHOLE_COUNTS_H

#include "linalg/rows.h"

/* A view with each value rounded to a whole number from 0 to CP_MAX_COUNT. Zeros stay entries. */
const cp_rows *cp_whole_counts(cp_arena *arena, const cp_rows *counts);

#endif
