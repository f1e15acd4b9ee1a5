/* Tables of numbers as pictures, with a name for each row and column. */
#ifndef CP_DRAW_GRID_H
#define CP_DRAW_GRID_H

#include "draw/scatter.h"

typedef struct {
    cp_axis_scale x, y; /* scales of names */
    cp_dense value;     /* gives the colours; where it is NaN nothing is drawn */
    const char *unit;
    cp_colour_scale scale;
    const int32_t *band; /* NULL, or for each row a number: odd rows are shaded */
} cp_grid;

/* What some areas of a disc, from 0 to 1, stand for. */
typedef struct {
    const char *title;
    struct {
        const char *name; /* NULL ends the list */
        float area;
    } step[5];
} cp_size_key;

/* A disc for each value. `area` has the same shape, and lies in 0 to 1. */
cp_canvas *cp_draw_dot_grid(const cp_canvas *model, const cp_grid *grid, const cp_dense *area,
                            const cp_size_key *key);
/* A tile for each value. Each name of the x scale covers `strips` columns of values. */
cp_canvas *cp_draw_heatmap(const cp_canvas *model, const cp_grid *grid, int strips);

/* A bar for each row of `counts`, divided among its columns by their shares of it. `notes` is
 * NULL, or has a remark to write after each bar. */
cp_canvas *cp_draw_shares(const cp_canvas *model, const cp_dense *counts, cp_axis_scale rows,
                          const cp_variable *parts, const char *title, const char *const *notes);

#endif
