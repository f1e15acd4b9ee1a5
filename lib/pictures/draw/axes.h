/* A panel: a plotting area with two axes. Its top left corner is the origin of its canvas. */
#ifndef CP_DRAW_AXES_H
#define CP_DRAW_AXES_H

#include "draw/canvas.h"

typedef enum {
    CP_NUMBER_SCALE,
    CP_WHOLE_SCALE, /* ticks at whole numbers only */
    CP_LOG_AXIS,    /* the values are logarithms to base 10; the ticks show their powers */
    CP_BARE_SCALE,  /* no ticks: the units mean nothing */
    CP_NAME_SCALE,  /* item i stands at value i, from the left or from the top */
} cp_scale_kind;

typedef struct {
    cp_scale_kind kind;
    const char *title; /* or NULL */
    double low, high;  /* low < high */
    const char *const *name;
} cp_axis_scale;

/* The range of some values. Start from CP_NO_SPAN; values that are not finite are ignored. */
typedef struct {
    double low, high;
} cp_span;

#define CP_NO_SPAN ((cp_span){1, 0})

void cp_span_add(cp_span *span, double value);
/* The range of every `stride`-th of `count` * `stride` values. */
cp_span cp_span_of(const float *values, int64_t count, int64_t stride);

/* A scale that shows the span with a little room at each end, even an empty one. */
cp_axis_scale cp_scale_over(cp_scale_kind kind, const char *title, cp_span span);
cp_axis_scale cp_scale_of_names(const char *title, const char *const *names, int count);

typedef struct {
    int count;
    double *value;
    const char **label;
} cp_ticks;

/* Round values inside the scale, about `wanted` of them; or every name. */
cp_ticks cp_scale_ticks(cp_arena *arena, const cp_axis_scale *scale, int wanted);

typedef struct {
    cp_canvas *canvas;
    double width, height;
    cp_axis_scale x, y;
} cp_axes;

/* The room that each item of a scale of names needs. */
#define CP_NAME_PITCH 13.0

cp_axes cp_axes_new(const cp_canvas *model, double width, double height, cp_axis_scale x,
                    cp_axis_scale y);
cp_point cp_axes_at(const cp_axes *panel, double x, double y);
/* Joins the points, given in the units of the scales; those that are not finite leave gaps. */
void cp_axes_curve(const cp_axes *panel, const cp_point *points, int64_t count, cp_paint paint);
/* A dashed line across the panel at this y, or down it at this x; none if that is outside. */
void cp_axes_level(const cp_axes *panel, double y);
void cp_axes_upright(const cp_axes *panel, double x);
/* Draws the axes over what is there, and the title, which may be NULL. Returns the canvas. */
cp_canvas *cp_axes_finish(const cp_axes *panel, const char *title);

#endif
