/* A drawing, kept as a list of marks until it is rendered.
 *
 * Lengths are in points, and y grows downwards. A canvas has no edges: it knows the box around
 * its marks, and figures are put together by placing canvases beside each other's boxes. So a
 * long name makes a figure larger, and is never cut off. */
#ifndef CP_DRAW_CANVAS_H
#define CP_DRAW_CANVAS_H

#include "draw/colour.h"
#include "draw/font.h"
#include "draw/numerals.h"

typedef struct {
    double x, y;
} cp_point;

typedef struct {
    double left, top, right, bottom;
} cp_box;

typedef struct {
    cp_colour fill, line; /* a filled path is closed */
    double width;         /* of the line */
    bool dashed;
} cp_paint;

#define CP_HAIRLINE ((cp_paint){.line = CP_INK, .width = 0.6})

typedef struct {
    cp_face face;
    /* The point of the text's box that is put at the given position: 0 is the left or top edge,
     * 1 the right or bottom. */
    double across, down;
    bool turned; /* reads upwards */
    double wrap; /* the length at which lines are broken; 0 for one line */
} cp_lettering;

#define CP_SMALL ((cp_face){7, false})
#define CP_BODY ((cp_face){8, false})
#define CP_STRONG ((cp_face){8, true})
#define CP_TITLE ((cp_face){9, true})
/* A line's height, and its baseline's distance from its top, over the size of the face. */
#define CP_LINE_HEIGHT 1.2
#define CP_BASELINE 0.95

/* One dot of a cloud, placed by shares of the cloud's box. */
typedef struct {
    float x, y;
    cp_colour colour;
} cp_dot_mark;

/* Clouds and tiles become pixels in every format, so a file's size does not follow their count. */
typedef struct {
    const cp_dot_mark *dot; /* later ones cover earlier ones */
    int64_t count;
    double radius;
} cp_cloud;

typedef struct {
    const cp_colour *colour; /* by rows, from the top */
    int64_t rows, cols;
} cp_tiles;

typedef enum {
    CP_PATH_MARK,
    CP_DISC_MARK,
    CP_TEXT_MARK,
    CP_CLOUD_MARK,
    CP_TILES_MARK
} cp_mark_kind;

typedef struct {
    cp_mark_kind kind;
    cp_box box;
    cp_paint paint;
    union {
        struct {
            const cp_point *point; /* from the box's top left corner */
            int64_t count;
        } path;
        struct {
            const char *line;
            cp_lettering style;
        } text;
        cp_cloud cloud;
        cp_tiles tiles;
    };
} cp_draw_mark;

typedef struct {
    cp_arena *arena;
    cp_font *font;
    cp_draw_mark *mark; /* later ones cover earlier ones */
    int64_t marks, capacity;
    cp_box box; /* around all marks */
} cp_canvas;

cp_canvas *cp_canvas_new(cp_arena *arena, const char *font_family);
/* An empty canvas with the arena and font of another. */
cp_canvas *cp_canvas_like(const cp_canvas *model);

void cp_draw_path(cp_canvas *canvas, const cp_point *points, int64_t count, cp_paint paint);
void cp_draw_line(cp_canvas *canvas, cp_point from, cp_point to, cp_paint paint);
void cp_draw_box(cp_canvas *canvas, cp_box box, cp_paint paint);
void cp_draw_disc(cp_canvas *canvas, cp_point centre, double radius, cp_paint paint);
/* Takes any bytes, and shows them as they are: nothing in them is markup. Returns their box. */
cp_box cp_draw_text(cp_canvas *canvas, cp_point at, const char *text, cp_lettering style);
/* These two are opaque, and do not copy their arrays. */
void cp_draw_cloud(cp_canvas *canvas, cp_box box, cp_cloud cloud);
void cp_draw_tiles(cp_canvas *canvas, cp_box box, cp_tiles tiles);

double cp_text_width(const cp_canvas *canvas, cp_face face, const char *text);
double cp_widest_text(const cp_canvas *canvas, cp_face face, const char *const *text, int count);
bool cp_boxes_overlap(cp_box a, cp_box b);

/* Copies the marks of `part`, with its origin at `at`. */
void cp_canvas_place(cp_canvas *canvas, const cp_canvas *part, cp_point at);
/* The same, right of all that is there and with its top at y = 0; or below, starting at x = 0. */
void cp_canvas_add_right(cp_canvas *canvas, const cp_canvas *part);
void cp_canvas_add_below(cp_canvas *canvas, const cp_canvas *part);
/* A heading above all that is there, and small print below it. */
void cp_canvas_add_title(cp_canvas *canvas, const char *title);
void cp_canvas_add_note(cp_canvas *canvas, const char *note);
/* Parts in rows of `columns`, or with 0 of as many as suit their shape. Their origins line up, and
 * that of the first is the result's. count > 0. */
cp_canvas *cp_canvas_grid(cp_canvas *const *parts, int count, int columns);

#endif
