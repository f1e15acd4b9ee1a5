/* One self-contained HTML page, built in memory. Only cp_html_markup takes markup; all other text
 * is escaped, whatever it holds. */
#ifndef CP_REPORT_HTML_H
#define CP_REPORT_HTML_H

#include "draw/render.h"

typedef struct cp_html cp_html;

/* Writes the head, and opens the body. */
cp_html *cp_html_begin(cp_arena *arena, const char *title);
/* The whole page. It lives as long as the arena. */
const char *cp_html_end(cp_html *page);

void cp_html_markup(cp_html *page, const char *markup);
/* An element that holds the formatted text. `tag` is a literal, and may have attributes. */
void cp_html_element(cp_html *page, const char *tag, const char *format, ...) CP_PRINTF(3, 4);

/* A paragraph, and one in grey. */
#define cp_html_text(page, ...) cp_html_element(page, "p", __VA_ARGS__)
#define cp_html_aside(page, ...) cp_html_element(page, "p class=\"aside\"", __VA_ARGS__)

typedef enum { CP_PLAIN_CARD, CP_GOOD_CARD, CP_DOUBTFUL_CARD, CP_BAD_CARD } cp_card_tone;

/* A box with a question and its answer. Paragraphs may follow until it is closed, which does
 * nothing if none is open. */
void cp_html_open_card(cp_html *page, cp_card_tone tone, const char *question, const char *answer);
void cp_html_close_card(cp_html *page);

/* What is written between these two is hidden until the summary is clicked. */
void cp_html_open_fold(cp_html *page, const char *summary);
void cp_html_close_fold(cp_html *page);

/* A table is opened with its headings, which end with NULL. Each row is then cp_html_row and its
 * cells. A `summary` that is not NULL folds the table away under that line. */
void cp_html_open_table(cp_html *page, const char *summary, const char *const *headings);
void cp_html_row(cp_html *page);
void cp_html_cell(cp_html *page, const char *text);
/* A count in full, any other number to about three digits, and NaN as a dash. */
void cp_html_number(cp_html *page, double value, bool count);
void cp_html_percent(cp_html *page, double share);
/* A number that is already text. */
void cp_html_figures(cp_html *page, const char *text);
void cp_html_close_table(cp_html *page);

/* Numbers the figure, unless it is folded away, and embeds the canvas as an SVG image, shrunk to
 * the page's width until it is clicked. */
cp_status cp_html_figure(cp_html *page, const cp_canvas *canvas, const cp_render_options *options,
                         const char *caption);

#endif
