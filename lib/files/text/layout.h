/* Where a table of delimited text starts, and what separates its fields. */
#ifndef CP_TEXT_LAYOUT_H
#define CP_TEXT_LAYOUT_H

#include "text/lines.h"

/* Finds the separator from the first lines, and passes over any titles above the header. */
cp_status cp_find_header(cp_arena *arena, cp_lines *lines, char *separator);

#endif
