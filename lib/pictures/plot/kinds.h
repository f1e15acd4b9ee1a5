/* Choosing a plot by name, and drawing it for a whole stream. */
#ifndef CP_PLOT_KINDS_H
#define CP_PLOT_KINDS_H

#include "plot/plot.h"

/* What a plot rests on. That decides whether batches that are not merged can share it. */
typedef enum {
    CP_ON_LAYOUT,
    CP_ON_GROUPS,
    CP_ON_BATCHES, /* tables with rows for each batch */
    CP_ON_RESULT,  /* a result of each block's own */
    CP_ON_MATCHES, /* which stand outside the blocks until these are merged */
} cp_plot_basis;

typedef struct {
    const char *name; /* NULL ends the list */
    cp_plotter *draw;
    cp_plot_basis basis;
    bool reads_expression; /* even if no feature is named */
    const char *takes;     /* which it heeds of the options that only some plots have */
} cp_plot_kind;

/* The first is the default. */
extern const cp_plot_kind cp_plot_kinds[];

/* NULL if there is none of that name. */
const cp_plot_kind *cp_find_plot_kind(const char *name);

/* One figure for all the blocks if they share what it rests on, and otherwise one for each, side
 * by side. `plot->block` holds the frames that stand outside any block. */
cp_status cp_plot_stream(const cp_plot_kind *kind, const cp_plot *plot, cp_block *const *blocks,
                         int64_t count, cp_canvas **out);

#endif
