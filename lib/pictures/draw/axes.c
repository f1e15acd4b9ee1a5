#include "draw/axes.h"

#include <math.h>

static const double TICK = 3, PAD = 2;
static const cp_paint GUIDE = {.line = CP_GREY, .width = 0.6, .dashed = true};

void cp_span_add(cp_span *span, double value)
{
    if (!isfinite(value))
        return;
    if (span->low > span->high)
        *span = (cp_span){value, value};
    *span = (cp_span){CP_MIN(span->low, value), CP_MAX(span->high, value)};
}

cp_span cp_span_of(const float *values, int64_t count, int64_t stride)
{
    cp_span span = CP_NO_SPAN;
    for (int64_t i = 0; i < count; i++)
        cp_span_add(&span, values[i * stride]);
    return span;
}

cp_axis_scale cp_scale_over(cp_scale_kind kind, const char *title, cp_span span)
{
    if (span.low > span.high || (span.low == 0 && span.high == 0))
        span = (cp_span){0, 1};
    const double size = fmax(fabs(span.low), fabs(span.high)), range = span.high - span.low;
    const double room = range > 1e-9 * size ? 0.04 * range : fmax(fmin(0.5, size / 2), 0.01 * size);
    return (cp_axis_scale){kind, title, span.low - room, span.high + room, NULL};
}

cp_axis_scale cp_scale_of_names(const char *title, const char *const *names, int count)
{
    return (cp_axis_scale){CP_NAME_SCALE, title, -0.5, count - 0.5, names};
}

/* One, two or five times a power of ten. */
static double round_step(double rough)
{
    const double unit = pow(10, floor(log10(rough))), lead = rough / unit;
    return unit * (lead < 1.5 ? 1 : lead < 3.5 ? 2 : lead < 7.5 ? 5 : 10);
}

/* With the digits needed to tell apart values that differ by `step`. */
static const char *tick_label(cp_arena *arena, double value, double step)
{
    const int last = (int)floor(log10(step) + 1e-9);
    if (value == 0)
        return "0";
    if (last >= -5 && fabs(value) < 1e10)
        return cp_grouped(arena, value, CP_MAX(-last, 0));
    return cp_format(arena, "%.*g", (int)floor(log10(fabs(value))) - last + 1, value);
}

/* One, two and five times each power of ten; or if those are too many, one and three times. */
static cp_ticks ticks_within_decades(cp_arena *arena, const cp_axis_scale *scale, int wanted)
{
    static const double leads[][3] = {{1, 2, 5}, {1, 3, 0}};
    const double *lead = leads[3 * (scale->high - scale->low) > wanted + 0.5];
    const int first = (int)floor(scale->low), most = 3 * ((int)floor(scale->high) - first + 1);
    cp_ticks ticks = {0, CP_NEW(arena, double, most), CP_NEW(arena, const char *, most)};
    for (int i = 0; i < most; i++) {
        const int power = first + i / 3;
        const double unit = pow(10, power), value = lead[i % 3] * unit;
        if (value > 0 && log10(value) >= scale->low && log10(value) <= scale->high) {
            ticks.value[ticks.count] = log10(value);
            ticks.label[ticks.count++] = tick_label(arena, value, unit);
        }
    }
    return ticks;
}

cp_ticks cp_scale_ticks(cp_arena *arena, const cp_axis_scale *scale, int wanted)
{
    if (scale->kind == CP_BARE_SCALE)
        return (cp_ticks){0};
    /* A log scale is marked at powers of ten if it is long, and at round numbers if very short. */
    const bool log = scale->kind == CP_LOG_AXIS;
    const double decades = scale->high - scale->low;
    const bool powers = log && decades >= 2;
    if (log && !powers && decades > 0.75)
        return ticks_within_decades(arena, scale, wanted);
    const double low = log && !powers ? pow(10, scale->low) : scale->low;
    const double high = log && !powers ? pow(10, scale->high) : scale->high;
    double step = scale->kind == CP_NAME_SCALE ? 1 : round_step((high - low) / wanted);
    if (powers || scale->kind == CP_WHOLE_SCALE)
        step = fmax(step, 1);

    const double first = ceil(low / step - 1e-9);
    const int count = (int)(floor(high / step + 1e-9) - first) + 1;
    const cp_ticks ticks = {count, CP_NEW(arena, double, count),
                            CP_NEW(arena, const char *, count)};
    for (int i = 0; i < count; i++) {
        const double value = (first + i) * step;
        ticks.value[i] = log && !powers ? log10(value) : value;
        if (scale->kind == CP_NAME_SCALE)
            ticks.label[i] = scale->name[i];
        else if (powers)
            ticks.label[i] = tick_label(arena, pow(10, value), pow(10, value));
        else
            ticks.label[i] = tick_label(arena, value, step);
    }
    return ticks;
}

cp_axes cp_axes_new(const cp_canvas *model, double width, double height, cp_axis_scale x,
                    cp_axis_scale y)
{
    return (cp_axes){cp_canvas_like(model), width, height, x, y};
}

cp_point cp_axes_at(const cp_axes *panel, double x, double y)
{
    const double across = (x - panel->x.low) / (panel->x.high - panel->x.low);
    const double up = (y - panel->y.low) / (panel->y.high - panel->y.low);
    return (cp_point){across * panel->width,
                      (panel->y.kind == CP_NAME_SCALE ? up : 1 - up) * panel->height};
}

void cp_axes_curve(const cp_axes *panel, const cp_point *points, int64_t count, cp_paint paint)
{
    cp_point *run = CP_NEW(panel->canvas->arena, cp_point, count);
    int64_t length = 0;
    for (int64_t i = 0; i <= count; i++) {
        if (i < count && isfinite(points[i].x) && isfinite(points[i].y)) {
            run[length++] = cp_axes_at(panel, points[i].x, points[i].y);
            continue;
        }
        cp_draw_path(panel->canvas, run, length, paint);
        length = 0;
    }
    cp_release(run);
}

void cp_axes_level(const cp_axes *panel, double y)
{
    if (y >= panel->y.low && y <= panel->y.high)
        cp_axes_curve(panel, (cp_point[]){{panel->x.low, y}, {panel->x.high, y}}, 2, GUIDE);
}

void cp_axes_upright(const cp_axes *panel, double x)
{
    if (x >= panel->x.low && x <= panel->x.high)
        cp_axes_curve(panel, (cp_point[]){{x, panel->y.low}, {x, panel->y.high}}, 2, GUIDE);
}

/* Whether the labels of the x axis fit side by side. */
static bool fit_across(const cp_axes *panel, const cp_ticks *ticks)
{
    const double widest = cp_widest_text(panel->canvas, CP_SMALL, ticks->label, ticks->count);
    if (panel->x.kind == CP_NAME_SCALE)
        return widest + PAD <= panel->width / ticks->count;
    for (int i = 1; i < ticks->count; i++)
        if (cp_axes_at(panel, ticks->value[i], 0).x - cp_axes_at(panel, ticks->value[i - 1], 0).x <
            widest + 3 * PAD)
            return false;
    return true;
}

static void draw_x_axis(const cp_axes *panel)
{
    cp_canvas *canvas = panel->canvas;
    int wanted = (int)fmax(3, panel->width / 40);
    cp_ticks ticks = cp_scale_ticks(canvas->arena, &panel->x, wanted);
    while (panel->x.kind != CP_NAME_SCALE && wanted > 2 && !fit_across(panel, &ticks))
        ticks = cp_scale_ticks(canvas->arena, &panel->x, --wanted);

    /* Names that are too long are wrapped if there is room for a long word, and else turned. */
    cp_lettering style = {CP_SMALL, .across = 0.5};
    if (panel->x.kind == CP_NAME_SCALE && panel->width / ticks.count > 60)
        style.wrap = panel->width / ticks.count - 2 * PAD;
    else
        style.turned = !fit_across(panel, &ticks);
    double edge = panel->height;
    for (int i = 0; i < ticks.count; i++) {
        const cp_point at = {cp_axes_at(panel, ticks.value[i], 0).x, panel->height};
        cp_draw_line(canvas, at, (cp_point){at.x, at.y + TICK}, CP_HAIRLINE);
        const cp_point below = {at.x, at.y + TICK + PAD};
        edge = fmax(edge, cp_draw_text(canvas, below, ticks.label[i], style).bottom);
    }
    if (panel->x.title)
        cp_draw_text(canvas, (cp_point){panel->width / 2, edge + 2 * PAD}, panel->x.title,
                     (cp_lettering){CP_BODY, .across = 0.5, .wrap = fmax(panel->width, 60)});
}

static void draw_y_axis(const cp_axes *panel)
{
    cp_canvas *canvas = panel->canvas;
    const cp_ticks ticks =
        cp_scale_ticks(canvas->arena, &panel->y, (int)fmax(3, panel->height / 35));
    const cp_lettering style = {CP_SMALL, .across = 1, .down = 0.5};
    double edge = 0, last = INFINITY;
    for (int i = 0; i < ticks.count; i++) {
        const double y = cp_axes_at(panel, 0, ticks.value[i]).y;
        if (fabs(y - last) < style.face.size * CP_LINE_HEIGHT)
            continue; /* the crowded end of a log scale */
        last = y;
        cp_draw_line(canvas, (cp_point){0, y}, (cp_point){-TICK, y}, CP_HAIRLINE);
        edge = fmin(edge,
                    cp_draw_text(canvas, (cp_point){-TICK - PAD, y}, ticks.label[i], style).left);
    }
    if (panel->y.title)
        cp_draw_text(
            canvas, (cp_point){edge - 2 * PAD, panel->height / 2}, panel->y.title,
            (cp_lettering){CP_BODY, 1, 0.5, .turned = true, .wrap = fmax(panel->height, 60)});
}

cp_canvas *cp_axes_finish(const cp_axes *panel, const char *title)
{
    const double top = fmin(panel->canvas->box.top, 0);
    const cp_point axes[] = {{0, 0}, {0, panel->height}, {panel->width, panel->height}};
    const bool upright = panel->y.kind != CP_BARE_SCALE || panel->y.title;
    cp_draw_path(panel->canvas, axes + !upright, CP_LENGTH(axes) - !upright, CP_HAIRLINE);
    draw_x_axis(panel);
    draw_y_axis(panel);
    if (title)
        cp_draw_text(panel->canvas, (cp_point){0, top - 5}, title,
                     (cp_lettering){CP_TITLE, .down = 1, .wrap = fmax(panel->width, 100)});
    return panel->canvas;
}
