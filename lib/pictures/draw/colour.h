/* Colours that stay apart for readers with any of the common kinds of colour blindness. */
#ifndef CP_DRAW_COLOUR_H
#define CP_DRAW_COLOUR_H

#include "base/arena.h"

/* 0xAARRGGBB in sRGB. Zero paints nothing. */
typedef uint32_t cp_colour;

#define CP_WHITE 0xffffffffu
#define CP_FAINT 0xffdededeu /* items with no value, and those in the background */
#define CP_PALE 0xffb8b8b8u  /* items of no interest */
#define CP_GREY 0xff666666u
#define CP_INK 0xff1a1a1au
#define CP_BLUE 0xff0072b2u
#define CP_RED 0xffd55e00u

/* The most groups that a figure tells apart. */
enum { CP_MOST_GROUPS = 250 };

typedef struct {
    const cp_colour *colour;
    int count;
} cp_colours;

/* A colour for each of `count` groups. The first seven are Okabe and Ito's. Each further one is
 * as far as possible from all before it, in the worst of normal, protan, deutan and tritan
 * sight. A longer palette starts with every shorter one. */
cp_colour *cp_palette(cp_arena *arena, int count);
/* The same, starting with other colours. */
cp_colour *cp_extend_palette(cp_arena *arena, cp_colours first, int count);

/* The colour `share` of the way along a ramp of evenly spaced stops; shares outside 0 to 1 take
 * the nearer end. */
cp_colour cp_ramp_colour(const cp_colours *ramp, double share);

/* `share` of the way from one colour to another. The result is opaque. */
cp_colour cp_blend(cp_colour from, cp_colour to, double share);
/* Red, green, blue or opacity (0 to 3), from 0 to 1. */
double cp_channel(cp_colour colour, int channel);

#endif
