/* Cell columns and features, by the names that users give them, as things to draw. */
#ifndef CP_PLOT_VARIABLES_H
#define CP_PLOT_VARIABLES_H

#include "plot/plot.h"

/* The most variables in one figure. */
enum { CP_MOST_VARIABLES = 64 };

/* `wanted` if it is not NULL; else the newest clustering of all the cells, a column named
 * "cluster", or "batch". */
const char *cp_grouping_column(const cp_block *block, const char *wanted);
/* The cell column for which the markers were found, or NULL. */
const char *cp_marker_column(const cp_block *block);
/* The cell column through whose groups `pseudotime` drew its lineages, or else the clusters. */
cp_status cp_find_lineage_column(cp_block *block, const char **column);

/* A cell column as groups, in their order and colours. None, or more than CP_MOST_GROUPS, is an
 * error. */
cp_status cp_get_grouping(const cp_plot *plot, const char *column, cp_variable *out);
/* Divides each group of `by` by a second column, which then gives the colours. `outer`, unless it
 * is NULL, gets the old group of each new one. */
cp_status cp_subdivide(const cp_plot *plot, const char *column, cp_variable *by, int32_t **outer);
/* One group, in one colour, of the items that are flagged. */
cp_variable cp_highlight(cp_arena *arena, const bool *flag, int64_t count, const char *name);
/* "cluster 3" for a group with a number as its name; any other name as it is. */
const char *cp_group_title(cp_arena *arena, const char *column, const char *name);
/* Any column of numbers. */
cp_status cp_get_floats(cp_block *block, const char *frame, const float **out);

/* Each name is a cell column, or else a feature (see cp_add_feature). A column gives groups if
 * it holds text, flags or a few whole numbers; with `numbers`, it never does. */
cp_status cp_get_variables(const cp_plot *plot, const cp_words *names, bool numbers,
                           cp_variable **out);

#endif
