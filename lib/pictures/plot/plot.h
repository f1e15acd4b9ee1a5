/* The kinds of plot. Each gathers its data from a block's frames, and has lib/draw draw it. */
#ifndef CP_PLOT_PLOT_H
#define CP_PLOT_PLOT_H

#include "plot/look.h"

/* Text that is NULL, and a number that is 0, leave the choice to the plot. */
typedef struct {
    cp_words names; /* the cell columns and features to show */
    const char *by, *split, *embedding, *modality;
    const char *x, *y;    /* of a scatter plot */
    const char *contrast; /* the one comparison to show */
    int top;              /* markers for each group, or features in all */
    int columns;          /* of panels */
    int sample;           /* the most cells for which a layout is computed */
    double size;          /* of a panel's side, in points */
    double dot_size;      /* a radius, in points */
    bool no_labels;
    int seed;
} cp_plot_options;

#define CP_PLOT_DEFAULTS ((cp_plot_options){.sample = 10000, .size = 220})

typedef struct {
    cp_block *block;
    const cp_plot_options *options;
    const cp_canvas *model; /* gives the figure its arena and font */
    cp_look *look;
    const struct cp_before_after *sample; /* for cp_plot_integration, if already taken; or NULL */
} cp_plot;

typedef cp_status cp_plotter(const cp_plot *plot, cp_canvas **out);

cp_plotter cp_plot_embedding, cp_plot_umap, cp_plot_integration, cp_plot_scatter;
cp_plotter cp_plot_knee, cp_plot_hashtags, cp_plot_quality, cp_plot_quality_violins, cp_plot_tree;
cp_plotter cp_plot_volcano, cp_plot_shares, cp_plot_enrichment;
cp_plotter cp_plot_dots, cp_plot_heatmap, cp_plot_violins, cp_plot_composition;
cp_plotter cp_plot_matches, cp_plot_variance, cp_plot_scree;
cp_plotter cp_plot_vague, cp_plot_trace, cp_plot_selection, cp_plot_pseudotime, cp_plot_lineages;

/* The most panels in one figure. */
enum { CP_MOST_PANELS = 256 };

/* Fails with "no WHAT: run STAGE first" if the block lacks the frame. */
cp_status cp_plot_needs(const cp_plot *plot, const char *frame, const char *what,
                        const char *stage);

/* The frame whose first two columns the plots of cells use: the one asked for, else that of
 * `umap`, else the newest layout, else the newest embedding. */
cp_status cp_find_layout(const cp_block *block, const char *wanted, const char **frame);

#endif
