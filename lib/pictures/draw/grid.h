/* Tables of numbers as pictures, with a name for each row and column. */
#ifndef CP_DRAW_GRID_H
#define CP_DRAW_GRID_H

#include "draw/legend.h"
#include "linalg/matrix.h"

typedef struct {
    cp_axis_scale x, y; /* scales of names */
    cp_dense value;     /* gives the colours; where it is NaN nothing is drawn */
    const char *unit;
    cp_ramp ramp;
    cp_span span;
} cp_grid;

/* A disc for each value. Its area follows `share`, which has the same shape and lies in 0 to 1. */
cp_canvas *cp_draw_dot_grid(const cp_canvas *model, const cp_grid *grid, const cp_dense *share,
                            const char *share_title);
/* A tile for each value. Each name of the x scale covers `strips` columns of values. */
cp_canvas *cp_draw_heatmap(const cp_canvas *model, const cp_grid *grid, int strips);

/* A bar for each row of `counts`, divided among its columns by their shares of it. `notes` is
 * NULL, or has a remark to write after each bar. */
cp_canvas *cp_draw_shares(const cp_canvas *model, const cp_dense *counts, cp_axis_scale rows,
                          cp_axis_scale parts, const char *title, const char *const *notes);

#endif
