#include "draw/lines.h"

#include <math.h>

enum { MOST_MARKED = 60, MOST_STRETCHES = 1000 };

/* Of each stretch of a long series, only the lowest and the highest point can be seen. */
static int64_t thin_out(cp_point *point, int64_t count)
{
    const int64_t stretch = count / MOST_STRETCHES;
    if (stretch < 3)
        return count;
    int64_t kept = 0;
    for (int64_t first = 0; first < count; first += stretch) {
        int64_t low = first, high = first;
        for (int64_t i = first; i < CP_MIN(first + stretch, count); i++) {
            low = point[i].y < point[low].y ? i : low;
            high = point[i].y > point[high].y ? i : high;
        }
        const cp_point later = point[CP_MAX(low, high)];
        point[kept++] = point[CP_MIN(low, high)];
        point[kept++] = later;
    }
    return kept;
}

static void draw_series(const cp_axes *panel, cp_point *point, int64_t count, cp_colour colour)
{
    count = thin_out(point, count);
    cp_axes_curve(panel, point, count, (cp_paint){.line = colour, .width = 0.8});
    for (int64_t i = 0; count <= MOST_MARKED && i < count; i++)
        if (isfinite(point[i].x + point[i].y))
            cp_draw_disc(panel->canvas, cp_axes_at(panel, point[i].x, point[i].y), 1.5,
                         (cp_paint){.fill = colour});
}

cp_canvas *cp_draw_lines(const cp_canvas *model, const cp_line_chart *lines, double width)
{
    cp_span x = CP_NO_SPAN, y = lines->from_zero ? (cp_span){0, 0} : CP_NO_SPAN;
    for (int64_t i = 0; i < lines->count; i++) {
        cp_span_add(&x, lines->x[i]);
        cp_span_add(&y, lines->y[i]);
    }
    const cp_axes panel =
        cp_axes_new(model, width, 0.65 * width, cp_scale_over(CP_WHOLE_SCALE, lines->x_title, x),
                    cp_scale_over(CP_NUMBER_SCALE, lines->y_title, y));
    const cp_labels *groups = lines->series ? &lines->series->groups : NULL;
    const int count = groups ? groups->levels : 1;
    const cp_colour *palette = groups ? lines->series->palette : CP_OKABE_ITO.colour;
    cp_point *point = CP_NEW(model->arena, cp_point, lines->count);
    cp_key *keys = CP_NEW(model->arena, cp_key, count);
    for (int s = 0; s < count; s++) {
        int64_t length = 0;
        for (int64_t i = 0; i < lines->count; i++)
            if (!groups || groups->code[i] == s)
                point[length++] = (cp_point){lines->x[i], lines->y[i]};
        draw_series(&panel, point, length, palette[s]);
        keys[s] =
            (cp_key){groups ? groups->name[s] : "", .paint = {.line = palette[s], .width = 1.5}};
    }
    cp_canvas *figure = cp_axes_finish(&panel, NULL);
    if (groups && lines->legend)
        cp_canvas_add_right(figure,
                            cp_legend(model, lines->series->name, keys, count, panel.height));
    return figure;
}
