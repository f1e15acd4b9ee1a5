/* What the plots that show each cell in a layout have in common. */
#ifndef CP_PLOT_MAPS_H
#define CP_PLOT_MAPS_H

#include "plot/plot.h"
#include "plot/variables.h"

/* The layout that the options ask for, and a style with its axis titles. */
cp_status cp_get_map(const cp_plot *plot, cp_dense *points, cp_map_style *style);
/* The style that the options ask for, with the axes of a layout of this name. */
cp_map_style cp_map_style_of(const cp_plot *plot, const char *layout);
/* The variables that the options name, then the groups of `by`; with neither, the clusters. */
cp_status cp_get_colours(const cp_plot *plot, int *count, cp_variable **out);
/* A map for each of those variables, split as the options say. */
cp_status cp_draw_maps(const cp_plot *plot, const cp_dense *points, cp_map_style style,
                       cp_canvas **out);
/* Two lists of values as the columns of points. */
cp_dense cp_pair_values(cp_arena *arena, const float *x, const float *y, int64_t count);
/* Whether to write the names of a variable's groups on the map. */
bool cp_wants_tags(const cp_plot *plot, const cp_variable *variable);

#endif
