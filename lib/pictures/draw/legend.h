/* Keys to a figure's colours, lines and sizes, each on a canvas of its own. */
#ifndef CP_DRAW_LEGEND_H
#define CP_DRAW_LEGEND_H

#include "draw/axes.h"
#include "draw/palettes.h"

/* A disc if the paint has a fill, and otherwise a line. */
typedef struct {
    const char *name;
    cp_paint paint;
    double radius; /* of the disc; 0 for the usual one */
} cp_key;

/* The keys run down columns of about `height`, which grow longer rather than too many. */
cp_canvas *cp_legend(const cp_canvas *model, const char *title, const cp_key *keys, int count,
                     double height);

/* How numbers become colours. Those outside the span take the colour of its nearer end. */
typedef struct {
    const cp_colours *ramp;
    cp_span span;
} cp_colour_scale;

/* The span of the values, widened if they are all the same. */
cp_span cp_colour_span(const float *values, int64_t count);
cp_colour cp_scale_colour(const cp_colour_scale *scale, double value);
cp_canvas *cp_colour_bar(const cp_canvas *model, const char *title, const cp_colour_scale *scale);

#endif
