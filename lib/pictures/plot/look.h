/* The colours and order of groups, and the colours of numbers: the usual ones, or the user's. */
#ifndef CP_PLOT_LOOK_H
#define CP_PLOT_LOOK_H

#include "draw/scatter.h"
#include "stream/cells.h"

/* Each word of a list may hold several items between commas. */
typedef struct {
    cp_words palette;   /* names of palettes, colours, and GROUP=COLOUR */
    cp_words order;     /* groups that come first */
    cp_words only;      /* groups to show, of any grouping that has one of them */
    const char *limits; /* "LOW,HIGH"; each a number, a percentile such as q99, or empty */
} cp_look_options;

typedef struct cp_look cp_look;

cp_status cp_look_new(cp_arena *arena, const cp_look_options *options, cp_look **out);
/* The whole stream, so that a group has one colour whichever batches have it. */
void cp_look_set_blocks(cp_look *look, cp_block *const *blocks, int64_t count);

/* Orders, thins and colours the groups of `variable`, which are values of a cell column, or of
 * none if that is NULL. A group's usual colour follows its place among all the values that the
 * column has had, so it outlasts the removal of others. */
cp_status cp_arrange_groups(cp_look *look, const char *column, cp_variable *variable);
/* The same, but the groups keep their present order unless the user chose another. */
cp_status cp_colour_groups(cp_look *look, const char *column, cp_variable *variable);
/* `usual`, with the ramp and limits that the user chose. */
cp_colour_scale cp_choose_scale(cp_look *look, const float *values, int64_t count,
                                cp_colour_scale usual);
/* After drawing: fails if an option named a group that the figure lacks, or had no effect. */
cp_status cp_check_look(const cp_look *look);

#endif
