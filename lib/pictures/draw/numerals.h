/* Numbers as people read them, in figures and in the report. */
#ifndef CP_DRAW_NUMERALS_H
#define CP_DRAW_NUMERALS_H

#include "base/arena.h"

/* A number with commas between its thousands: "12,345.6". */
const char *cp_grouped(cp_arena *arena, double value, int decimals);
/* "1 cell", "2,000 cells", "3 batches". */
const char *cp_counted(cp_arena *arena, int64_t count, const char *noun);
/* "0.004", "0.25" or "1.3e-12". */
const char *cp_p_text(cp_arena *arena, double p);

#endif
