/* Text as Pango sets it: cleaned, measured and broken into lines. */
#ifndef CP_DRAW_FONT_H
#define CP_DRAW_FONT_H

#include "base/names.h"

#include <cairo.h>

#define CP_FONT_FAMILY "DejaVu Sans"

typedef struct cp_font cp_font;

typedef struct {
    double size; /* in points */
    bool bold;
} cp_face;

/* Characters that the family lacks come from the system's other fonts. */
cp_font *cp_font_open(cp_arena *arena, const char *family);
const char *cp_font_family(const cp_font *font);

/* `text` as one line of valid, printable UTF-8. The functions below expect such text. */
const char *cp_printable(cp_arena *arena, const char *text);

double cp_font_width(cp_font *font, cp_face face, const char *text);
/* Lines no wider than `width`, broken between words where that is possible. */
cp_words cp_font_wrap(cp_arena *arena, cp_font *font, cp_face face, const char *text, double width);
/* Paints one line, its baseline starting at cairo's current point. */
void cp_font_show(cp_font *font, cp_face face, const char *text, cairo_t *cairo);

#endif
