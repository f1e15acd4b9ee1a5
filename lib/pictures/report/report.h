/* One page on a run: the plain answers first, then the figures and tables behind them. */
#ifndef CP_REPORT_REPORT_H
#define CP_REPORT_REPORT_H

#include "draw/render.h"
#include "plot/plot.h"

typedef struct {
    const char *title;
    int top; /* names to list for each cluster */
    cp_plot_options plot;
    cp_look_options look;
    cp_render_options render; /* for each figure */
} cp_report_options;

#define CP_REPORT_DEFAULTS                                                                         \
    ((cp_report_options){"Single-cell analysis", 10, CP_PLOT_DEFAULTS,                             \
                         .render = {CP_SVG, 200, 1.2}})

/* Has a section for each result that the stream holds. `common` holds the frames outside the
 * blocks. */
cp_status cp_write_report(cp_arena *arena, cp_block *const *blocks, int64_t count, cp_block *common,
                          const cp_report_options *options, const char **html);

#endif
