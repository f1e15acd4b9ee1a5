/* A canvas as the bytes of an image file. They hold no date, so they are the same on each run. */
#ifndef CP_DRAW_RENDER_H
#define CP_DRAW_RENDER_H

#include "base/status.h"
#include "draw/canvas.h"

typedef enum { CP_PNG, CP_SVG, CP_PDF } cp_image_format;

#define CP_IMAGE_FORMATS "png|svg|pdf"

typedef struct {
    cp_image_format format;
    int dpi;          /* of a PNG, and of the clouds and tiles in the others */
    double megabytes; /* the resolution is lowered until the file is smaller; 0 for no limit */
} cp_render_options;

#define CP_RENDER_DEFAULTS ((cp_render_options){.format = CP_PNG, .dpi = 300, .megabytes = 5})

typedef struct {
    char *bytes;
    int64_t size;
    double width, height; /* in points */
    int dpi;              /* the resolution used */
} cp_image;

/* The image is the canvas's box with a margin. In SVG and PDF, text stays text. */
cp_status cp_render(cp_arena *arena, const cp_canvas *canvas, const cp_render_options *options,
                    cp_image *out);

#endif
