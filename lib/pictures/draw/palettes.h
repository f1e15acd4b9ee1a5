/* Colours and lists of colours, by name. */
#ifndef CP_DRAW_PALETTES_H
#define CP_DRAW_PALETTES_H

#include "draw/colour.h"

#include <stdbool.h>

extern const cp_colours CP_OKABE_ITO;
extern const cp_colours CP_VIRIDIS;   /* any quantity */
extern const cp_colours CP_GLOW;      /* one whose low end means absent: pale grey to dark blue */
extern const cp_colours CP_DIVERGING; /* a signed one: blue, white, red */

typedef struct {
    const char *name; /* NULL ends the list */
    const cp_colours *colours;
    bool ramp; /* meant for numbers, not groups */
} cp_named_palette;

extern const cp_named_palette cp_named_palettes[];

/* A CSS name such as "navy", or "#1b9e77". */
bool cp_parse_colour(const char *text, cp_colour *out);

#endif
