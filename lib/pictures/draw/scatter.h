/* Items as coloured dots in a panel. */
#ifndef CP_DRAW_SCATTER_H
#define CP_DRAW_SCATTER_H

#include "draw/legend.h"
#include "linalg/matrix.h"

/* Something known of each item: its group, or a number. */
typedef struct {
    const char *name;
    const char *unit;         /* of the numbers, or NULL */
    cp_labels groups;         /* if `value` is NULL; at most CP_MOST_GROUPS of them */
    const cp_colour *palette; /* for each group */
    const char *rest;         /* what to call the items in no group; NULL for "missing" */
    const float *value;
    cp_colour_scale scale; /* of the numbers */
} cp_variable;

/* A variable as colours. */
typedef struct {
    const cp_variable *variable;
    int64_t count;
    cp_colour *colour; /* for each item */
    /* The order of drawing. It is shuffled, so that where dots crowd, those on top are a fair
     * sample; but items with no value come first. */
    int32_t *order;
} cp_shading;

cp_shading cp_shade(cp_arena *arena, const cp_variable *variable, int64_t count);
/* The key to a variable's groups; with `blanks`, also to the items in none. */
cp_canvas *cp_group_legend(const cp_canvas *model, const cp_variable *variable, bool blanks,
                           double height);
cp_canvas *cp_shading_legend(const cp_canvas *model, const cp_shading *shading, double height);

/* Draws the first two columns of `points`, and must come first in its panel. If `shown` is not
 * NULL, the items that it does not flag form a grey background. A radius of 0 is chosen to suit
 * the number of dots. */
void cp_axes_scatter(const cp_axes *panel, const cp_dense *points, const cp_shading *shading,
                     const bool *shown, double radius);

typedef struct {
    const char *text;
    cp_point at;      /* in the units of the scales */
    double clearance; /* from its point; with 0 it may cover it */
} cp_tag;

/* Writes each tag at the free place nearest to its point, with a line to it if that is far.
 * A tag for which the panel has no room left is not drawn. */
void cp_axes_tags(const cp_axes *panel, const cp_tag *tags, int count);

/* A line over a map, with an arrowhead and perhaps a name at its last point. */
typedef struct {
    cp_dense points;
    const char *name;
} cp_arrow;

typedef struct {
    const char *x_title, *y_title;
    const char *title;      /* of a map that is not split */
    const cp_labels *split; /* a panel for each group, or NULL */
    double side, radius;
    int columns; /* of panels; see cp_canvas_grid */
    bool tagged; /* write each group's name, or its letter in the legend, where it is densest */
    bool no_legend;
    bool ticks; /* the coordinates have units */
    const cp_arrow *arrow;
    int arrows;
} cp_map_style;

/* A square map of the items, and its legend. */
cp_canvas *cp_draw_map(const cp_canvas *model, const cp_dense *points, const cp_variable *colour,
                       const cp_map_style *style);

#endif
