#include "draw/legend.h"

#include <math.h>

static const double SYMBOL = 12, LONGEST_LINE = 190;

/* Returns where the rest may start. */
static double draw_heading(cp_canvas *legend, const char *title, double width)
{
    const cp_lettering style = {CP_STRONG, .wrap = width};
    return cp_draw_text(legend, (cp_point){0, 0}, title, style).bottom + 4;
}

static cp_canvas *draw_key(const cp_canvas *model, const cp_key *key)
{
    cp_canvas *row = cp_canvas_like(model);
    const double middle = CP_SMALL.size * CP_LINE_HEIGHT / 2;
    if (key->paint.fill)
        cp_draw_disc(row, (cp_point){SYMBOL / 2, middle}, key->radius > 0 ? key->radius : 3.5,
                     key->paint);
    else
        cp_draw_line(row, (cp_point){0, middle}, (cp_point){SYMBOL, middle}, key->paint);
    cp_draw_text(row, (cp_point){SYMBOL + 3, 0}, key->name,
                 (cp_lettering){CP_SMALL, .wrap = LONGEST_LINE});
    return row;
}

cp_canvas *cp_legend(const cp_canvas *model, const char *title, const cp_key *keys, int count,
                     double height)
{
    const double leading = 2.5, widest_legend = 400;
    cp_canvas *legend = cp_canvas_like(model);
    const double top = draw_heading(legend, title, LONGEST_LINE);
    cp_canvas **row = CP_NEW(model->arena, cp_canvas *, count);
    double length = 0, pitch = 0;
    for (int i = 0; i < count; i++) {
        row[i] = draw_key(model, &keys[i]);
        length += row[i]->box.bottom - row[i]->box.top + leading;
        pitch = fmax(pitch, row[i]->box.right + 8);
    }
    const int columns = (int)fmax(1, fmin(ceil(length / height), widest_legend / pitch));
    const int rows = (count + columns - 1) / columns;
    double y = top;
    for (int i = 0; i < count; i++) {
        const int column = i / rows;
        y = i % rows ? y : top;
        cp_canvas_place(legend, row[i], (cp_point){column * pitch, y - row[i]->box.top});
        y += row[i]->box.bottom - row[i]->box.top + leading;
    }
    return legend;
}

cp_span cp_colour_span(const float *values, int64_t count)
{
    const cp_span span = cp_span_of(values, count, 1);
    if (span.low > span.high)
        return (cp_span){0, 1};
    if (span.low == span.high)
        return (cp_span){fmin(span.low, 0), span.high == 0 ? 1 : fmax(span.high, 0)};
    return span;
}

cp_colour cp_scale_colour(const cp_colour_scale *scale, double value)
{
    const cp_span span = scale->span;
    return cp_ramp_colour(scale->ramp, (value - span.low) / (span.high - span.low));
}

cp_canvas *cp_colour_bar(const cp_canvas *model, const char *title, const cp_colour_scale *scale)
{
    const cp_span span = scale->span;
    enum { SHADES = 128, WIDTH = 8, HEIGHT = 72 };
    cp_canvas *legend = cp_canvas_like(model);
    const double top = draw_heading(legend, title, 80) + 3;
    cp_colour *shade = CP_NEW(model->arena, cp_colour, SHADES);
    for (int i = 0; i < SHADES; i++)
        shade[i] = cp_ramp_colour(scale->ramp, 1 - i / (SHADES - 1.0));
    cp_draw_tiles(legend, (cp_box){0, top, WIDTH, top + HEIGHT}, (cp_tiles){shade, SHADES, 1});

    const cp_axis_scale axis = {.low = span.low, .high = span.high};
    const cp_ticks ticks = cp_scale_ticks(model->arena, &axis, 4);
    for (int i = 0; i < ticks.count; i++) {
        const double y = top + HEIGHT * (span.high - ticks.value[i]) / (span.high - span.low);
        cp_draw_line(legend, (cp_point){WIDTH, y}, (cp_point){WIDTH + 2, y}, CP_HAIRLINE);
        cp_draw_text(legend, (cp_point){WIDTH + 4, y}, ticks.label[i],
                     (cp_lettering){CP_SMALL, .down = 0.5});
    }
    return legend;
}
