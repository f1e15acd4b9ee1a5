#include "report/html.h"

#include <glib.h>
#include <math.h>
#include <string.h>

struct cp_html {
    cp_arena *arena;
    GString *text;
    bool in_row, folded;
};

/* The policy forbids the page to fetch anything, and the icon stops browsers asking for one. */
static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" "
    "content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\">\n"
    "<link rel=\"icon\" href=\"data:,\">\n"
    "<style>\n"
    "body { font: 15px/1.5 system-ui, sans-serif; color: #1a1a1a; background: #fff;\n"
    "  max-width: 1080px; margin: 2em auto; padding: 0 1.5em; overflow-wrap: break-word }\n"
    "h1 { margin-bottom: 0 }\n"
    "h2 { margin-top: 1.8em; border-bottom: 1px solid #ccc }\n"
    ".answers { display: grid; gap: 1em;\n"
    "  grid-template-columns: repeat(auto-fit, minmax(270px, 1fr)) }\n"
    ".answers div { background: #f3f6f9; border-top: 4px solid #0072b2; padding: 0 1em }\n"
    ".answers h2 { margin: .8em 0 0; border: 0; font-size: 1em; color: #555 }\n"
    ".answer { font-size: 1.2em; font-weight: 600; line-height: 1.3; margin: .3em 0 }\n"
    ".missing { border-left: 3px solid #e69f00; padding-left: .8em }\n"
    ".missing, .aside, figcaption { color: #555 }\n"
    "figure { margin: 1em 0 }\n"
    ".wide { overflow-x: auto; margin: .6em 0 }\n"
    "img { max-width: 100%; height: auto }\n"
    "img:focus { max-width: none; outline: 0 }\n"
    "table { border-collapse: collapse; font-size: .9em }\n"
    "th, td { padding: .25em .7em; border-bottom: 1px solid #e2e2e2; text-align: left;\n"
    "  vertical-align: top; max-width: 46em }\n"
    "th { border-bottom-color: #888; vertical-align: bottom }\n"
    "td.long { overflow-wrap: anywhere; min-width: 8em }\n"
    "td.number { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums }\n"
    "code { display: inline-block; margin-right: .7em }\n"
    "summary { cursor: pointer; color: #0072b2; margin: .6em 0 }\n"
    "</style>\n";

static void free_text(void *text)
{
    g_string_free(text, TRUE);
}

cp_html *cp_html_begin(cp_arena *arena, const char *title)
{
    cp_html *page = CP_NEW(arena, cp_html, 1);
    *page = (cp_html){.arena = arena, .text = g_string_new(head)};
    cp_arena_defer(arena, free_text, page->text);
    cp_html_element(page, "title", "%s", title);
    cp_html_markup(page, "</head>\n<body>\n");
    cp_html_element(page, "h1", "%s", title);
    return page;
}

const char *cp_html_end(cp_html *page)
{
    cp_html_markup(page, "</body>\n</html>\n");
    return page->text->str;
}

void cp_html_markup(cp_html *page, const char *markup)
{
    g_string_append(page->text, markup);
}

static void add_text(cp_html *page, const char *text)
{
    char *escaped = g_markup_escape_text(cp_printable(page->arena, text), -1);
    cp_html_markup(page, escaped);
    g_free(escaped);
}

void cp_html_element(cp_html *page, const char *tag, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_string_append_printf(page->text, "<%s>", tag);
    add_text(page, text);
    g_string_append_printf(page->text, "</%.*s>\n", (int)strcspn(tag, " "), tag);
    g_free(text);
}

void cp_html_open_table(cp_html *page, const char *summary, const char *const *headings)
{
    page->folded = summary;
    if (summary) {
        cp_html_markup(page, "<details>");
        cp_html_element(page, "summary", "%s", summary);
    }
    cp_html_markup(page, "<div class=\"wide\"><table>\n");
    cp_html_row(page);
    for (; *headings; headings++)
        cp_html_element(page, "th", "%s", *headings);
}

void cp_html_row(cp_html *page)
{
    cp_html_markup(page, page->in_row ? "</tr>\n<tr>" : "<tr>");
    page->in_row = true;
}

void cp_html_cell(cp_html *page, const char *text)
{
    cp_html_element(page, strlen(text) > 20 ? "td class=\"long\"" : "td", "%s", *text ? text : "–");
}

void cp_html_number(cp_html *page, double value, bool count)
{
    const char *text = "–";
    if (isfinite(value) && (count || fabs(value) >= 100))
        text = cp_grouped(page->arena, value, 0);
    else if (value != 0 && fabs(value) < 0.001)
        text = cp_format(page->arena, "%.1e", value);
    else if (isfinite(value))
        text = cp_grouped(page->arena, value, fabs(value) < 1 ? 3 : fabs(value) < 10 ? 2 : 1);
    cp_html_element(page, "td class=\"number\"", "%s", text);
}

void cp_html_close_table(cp_html *page)
{
    cp_html_markup(page,
                   page->folded ? "</tr>\n</table></div></details>\n" : "</tr>\n</table></div>\n");
    page->in_row = false;
}

cp_status cp_html_figure(cp_html *page, const cp_canvas *canvas, const cp_render_options *options,
                         const char *caption)
{
    const double pixels_per_point = 1.6, much_shrunk = 1300;
    cp_arena *scratch = cp_arena_new(page->arena);
    cp_render_options as_svg = *options;
    cp_image image;
    as_svg.format = CP_SVG;
    CP_TRY(cp_render(scratch, canvas, &as_svg, &image));
    char *encoded = g_base64_encode((const guchar *)image.bytes, (gsize)image.size);
    g_string_append_printf(page->text,
                           "<figure><div class=\"wide\"><img src=\"data:image/svg+xml;base64,%s\" "
                           "width=\"%.0f\" height=\"%.0f\" tabindex=\"0\" alt=\"",
                           encoded, pixels_per_point * image.width,
                           pixels_per_point * image.height);
    g_free(encoded);
    cp_arena_free(scratch);
    add_text(page, caption);
    cp_html_markup(page, "\"></div>\n");
    cp_html_element(page, "figcaption", "%s%s", caption,
                    pixels_per_point * image.width > much_shrunk ? " Click to enlarge." : "");
    cp_html_markup(page, "</figure>\n");
    return CP_OK;
}
