/* The distributions of some quantities in each of some groups. */
#ifndef CP_DRAW_VIOLIN_H
#define CP_DRAW_VIOLIN_H

#include "draw/scatter.h"

/* A panel for each variable, which must be a number, and in it a violin for each group: a
 * Gaussian kernel density cut off at the group's extremes, with its quartiles and median. */
cp_canvas *cp_draw_violins(const cp_canvas *model, const cp_variable *variables, int count,
                           const cp_variable *by, const cp_colour *palette, int columns);

#endif
