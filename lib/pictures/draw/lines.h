/* Series of numbers as lines. */
#ifndef CP_DRAW_LINES_H
#define CP_DRAW_LINES_H

#include "draw/scatter.h"

typedef struct {
    const double *x, *y;
    int64_t count;
    const char *x_title, *y_title;
    const cp_variable *series; /* the line of each point, or NULL for one line */
    bool from_zero;            /* the y axis includes 0 */
    bool legend;
} cp_line_chart;

/* The x axis has whole numbers. Points are joined in their order, and marked if they are few. */
cp_canvas *cp_draw_lines(const cp_canvas *model, const cp_line_chart *lines, double width);

#endif
