#include "report/html.h"

#include <glib.h>
#include <math.h>
#include <string.h>

struct cp_html {
    cp_arena *arena;
    GString *text;
    bool in_card, folded;
    /* Of the open table. Its headings go in last, so as to be aligned as their columns are. */
    cp_words headings;
    gsize table_start;
    bool *numeric; /* for each column */
    int cells;     /* in the last row; -1 before the first */
    int folds, figures;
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
    "h2 { margin-top: 2em; border-bottom: 1px solid #ccc }\n"
    "h3 { margin: 1.6em 0 .4em }\n"
    "p, li, figcaption { max-width: 56em }\n"
    ".answers { display: flex; flex-wrap: wrap; gap: 1em }\n"
    ".answers div { flex: 1 1 300px; min-width: 0; background: #f3f6f9;\n"
    "  border-top: 4px solid #0072b2; padding: 0 1em .4em }\n"
    ".answers .good { border-color: #009e73 }\n"
    ".answers .doubtful { border-color: #e69f00 }\n"
    ".answers .bad { border-color: #d55e00 }\n"
    ".answers h2 { margin: .8em 0 0; border: 0; font-size: 1em; color: #555 }\n"
    ".answers p { margin: .5em 0 }\n"
    ".answer { font-size: 1.2em; font-weight: 600; line-height: 1.3 }\n"
    ".aside, figcaption { color: #555 }\n"
    "figure { margin: 1.4em 0 }\n"
    "figcaption { font-size: .93em }\n"
    ".wide { overflow-x: auto; margin: .6em 0 }\n"
    "img { max-width: 100%; height: auto }\n"
    "img:focus { max-width: none; outline: 0 }\n"
    "table { border-collapse: collapse; font-size: .9em }\n"
    "th, td { padding: .25em .7em; border-bottom: 1px solid #e2e2e2; text-align: left;\n"
    "  vertical-align: top; max-width: 46em }\n"
    "th { border-bottom-color: #888; vertical-align: bottom }\n"
    "td.long { overflow-wrap: anywhere; min-width: 11em }\n"
    ".number { text-align: right; font-variant-numeric: tabular-nums }\n"
    "td.number { white-space: nowrap }\n"
    "code { display: inline-block; margin-right: .7em }\n"
    "summary { cursor: pointer; color: #0072b2; margin: .6em 0 }\n"
    "@media print { figure, tr, .answers div { break-inside: avoid }\n"
    "  h2, h3 { break-after: avoid } }\n"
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

void cp_html_open_card(cp_html *page, cp_card_tone tone, const char *question, const char *answer)
{
    static const char *const openings[] = {"<div>", "<div class=\"good\">",
                                           "<div class=\"doubtful\">", "<div class=\"bad\">"};
    cp_html_markup(page, openings[tone]);
    cp_html_element(page, "h2", "%s", question);
    cp_html_element(page, "p class=\"answer\"", "%s", answer);
    page->in_card = true;
}

void cp_html_close_card(cp_html *page)
{
    cp_html_markup(page, page->in_card ? "</div>\n" : "");
    page->in_card = false;
}

void cp_html_open_fold(cp_html *page, const char *summary)
{
    cp_html_markup(page, "<details>");
    page->folds++;
    cp_html_element(page, "summary", "%s", summary);
}

void cp_html_close_fold(cp_html *page)
{
    cp_html_markup(page, "</details>\n");
    page->folds--;
}

void cp_html_open_table(cp_html *page, const char *summary, const char *const *headings)
{
    page->folded = summary;
    if (summary)
        cp_html_open_fold(page, summary);
    cp_html_markup(page, "<div class=\"wide\"><table>\n");
    page->headings = (cp_words){0};
    for (; *headings; headings++)
        cp_words_add(page->arena, &page->headings, *headings);
    page->table_start = page->text->len;
    page->numeric = CP_NEW(page->arena, bool, page->headings.count);
    page->cells = -1;
}

void cp_html_row(cp_html *page)
{
    cp_html_markup(page, page->cells < 0 ? "<tr>" : "</tr>\n<tr>");
    page->cells = 0;
}

void cp_html_cell(cp_html *page, const char *text)
{
    cp_html_element(page, strlen(text) > 20 ? "td class=\"long\"" : "td", "%s", *text ? text : "–");
    page->cells++;
}

void cp_html_figures(cp_html *page, const char *text)
{
    cp_html_element(page, "td class=\"number\"", "%s", text);
    page->numeric[page->cells++] = true;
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
    cp_html_figures(page, text);
}

void cp_html_percent(cp_html *page, double share)
{
    cp_html_figures(page, isfinite(share) ? cp_format(page->arena, "%.1f%%", 100 * share) : "–");
}

void cp_html_close_table(cp_html *page)
{
    char *body = g_strdup(page->text->str + page->table_start);
    g_string_truncate(page->text, page->table_start);
    cp_html_markup(page, "<tr>");
    for (int64_t c = 0; c < page->headings.count; c++)
        cp_html_element(page, page->numeric[c] ? "th class=\"number\"" : "th", "%s",
                        page->headings.item[c]);
    g_string_append_printf(page->text, "</tr>\n%s%s</table></div>\n", body, *body ? "</tr>\n" : "");
    g_free(body);
    if (page->folded)
        cp_html_close_fold(page);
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
    cp_html_element(page, "figcaption", "%s%s%s",
                    page->folds ? "" : cp_format(page->arena, "Figure %d. ", ++page->figures),
                    caption,
                    pixels_per_point * image.width > much_shrunk ? " Click to enlarge." : "");
    cp_html_markup(page, "</figure>\n");
    return CP_OK;
}
