/* Cell columns and features, by the names that users give them, as things to draw. */
#ifndef CP_PLOT_VARIABLES_H
#define CP_PLOT_VARIABLES_H

#include "draw/scatter.h"
#include "stream/cells.h"

/* The most variables in one figure. */
enum { CP_MOST_VARIABLES = 64 };

/* `wanted` if it is not NULL; else the newest clustering of all the cells, a column named
 * "cluster", or "batch". */
const char *cp_grouping_column(const cp_block *block, const char *wanted);
/* The cell column for which the markers were found, or NULL. */
const char *cp_marker_column(const cp_block *block);
/* The cell columns of clusters and of conditions that `compare` read. Each is left as it is if
 * the block does not have it. */
cp_status cp_find_compared_columns(cp_block *block, const char **clusters, const char **conditions);

/* A cell column as groups. None, or more than CP_MOST_GROUPS, is an error. */
cp_status cp_get_grouping(cp_block *block, const char *column, cp_variable *out);
/* Any column of numbers. */
cp_status cp_get_floats(cp_block *block, const char *frame, const float **out);

/* Each name is a cell column, or else a feature (see cp_add_feature). A column gives groups if
 * it holds text, flags or a few whole numbers; with `numbers`, it never does. */
cp_status cp_get_variables(cp_block *block, const cp_words *names, const char *modality,
                           bool numbers, cp_variable **out);

#endif
