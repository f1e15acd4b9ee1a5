#include "draw/font.h"

#include <pango/pangocairo.h>
#include <string.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>

/* Fontconfig reaches its cache through offsets, which a leak checker cannot follow. */
const char *__lsan_default_suppressions(void)
{
    return "leak:libfontconfig";
}

const char *__lsan_default_options(void)
{
    return "print_suppressions=0";
}
#endif

struct cp_font {
    const char *family;
    PangoLayout *layout;
};

cp_font *cp_font_open(cp_arena *arena, const char *family)
{
    /* Without hinting, text has the same width in every format and at every resolution. */
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
    cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_NONE);
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    PangoContext *context = pango_font_map_create_context(pango_cairo_font_map_get_default());
    pango_cairo_context_set_font_options(context, options);
    pango_context_set_round_glyph_positions(context, FALSE);
    cairo_font_options_destroy(options);

    cp_font *font = CP_NEW(arena, cp_font, 1);
    *font = (cp_font){cp_printable(arena, family), pango_layout_new(context)};
    g_object_unref(context);
    cp_arena_defer(arena, g_object_unref, font->layout);

    PangoAttrList *attributes = pango_attr_list_new();
    pango_attr_list_insert(attributes, pango_attr_insert_hyphens_new(FALSE));
    pango_layout_set_attributes(font->layout, attributes);
    pango_attr_list_unref(attributes);
    pango_layout_set_wrap(font->layout, PANGO_WRAP_WORD_CHAR);
    return font;
}

const char *cp_font_family(const cp_font *font)
{
    return font->family;
}

const char *cp_printable(cp_arena *arena, const char *text)
{
    char *valid = g_utf8_make_valid(text, -1);
    char *clean = CP_NEW(arena, char, (int64_t)strlen(valid) + 1), *end = clean;
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        const gunichar letter = g_utf8_get_char(at);
        end += g_unichar_to_utf8(
            g_unichar_isgraph(letter) && !g_unichar_isspace(letter) ? letter : ' ', end);
    }
    g_free(valid);
    return clean;
}

/* A negative width means one line. */
static PangoLayout *set(cp_font *font, cp_face face, const char *text, double width)
{
    PangoFontDescription *description = pango_font_description_new();
    pango_font_description_set_family(description, font->family);
    pango_font_description_set_absolute_size(description, face.size * PANGO_SCALE);
    pango_font_description_set_weight(description,
                                      face.bold ? PANGO_WEIGHT_BOLD : PANGO_WEIGHT_NORMAL);
    pango_layout_set_font_description(font->layout, description);
    pango_font_description_free(description);
    pango_layout_set_width(font->layout, width < 0 ? -1 : pango_units_from_double(width));
    pango_layout_set_text(font->layout, text, -1);
    return font->layout;
}

double cp_font_width(cp_font *font, cp_face face, const char *text)
{
    int width;
    pango_layout_get_size(set(font, face, text, -1), &width, NULL);
    return pango_units_to_double(width);
}

cp_words cp_font_wrap(cp_arena *arena, cp_font *font, cp_face face, const char *text, double width)
{
    cp_words lines = {0};
    const GSList *list = pango_layout_get_lines_readonly(set(font, face, text, width));
    for (; list; list = list->next) {
        const PangoLayoutLine *line = list->data;
        char *part = cp_format(arena, "%.*s", line->length, text + line->start_index);
        cp_words_add(arena, &lines, g_strchomp(part));
    }
    return lines;
}

void cp_font_show(cp_font *font, cp_face face, const char *text, cairo_t *cairo)
{
    pango_cairo_show_layout_line(cairo,
                                 pango_layout_get_line_readonly(set(font, face, text, -1), 0));
}
