/* The distributions of some quantities in each of some groups. */
#ifndef CP_DRAW_VIOLIN_H
#define CP_DRAW_VIOLIN_H

#include "draw/scatter.h"

typedef struct {
    cp_variable variable;  /* a number */
    bool log;              /* its values and limits are logarithms to base 10 */
    const float *limit[2]; /* each NULL, or for each group a value to mark, or NaN */
} cp_violin_panel;

/* In each panel, a violin for each group: a Gaussian kernel density cut off at the group's
 * extremes, with its quartiles and median. */
cp_canvas *cp_draw_violins(const cp_canvas *model, const cp_violin_panel *panels, int count,
                           const cp_variable *by, int columns);

#endif
