#include "draw/violin.h"

#include "base/order.h"

#include <math.h>

enum { STEPS = 96 };

/* The density at STEPS even places from the least of the sorted values to the greatest, scaled
 * to a peak of 1. The bandwidth is Silverman's. */
static void estimate_density(const double *sorted, int64_t count, double interquartile,
                             double density[STEPS])
{
    const double step = (sorted[count - 1] - sorted[0]) / (STEPS - 1);
    double mass[STEPS] = {0}, mean = 0, squares = 0, peak = 0;
    for (int64_t i = 0; i < count; i++) {
        mass[lround((sorted[i] - sorted[0]) / step)]++;
        mean += sorted[i] / count;
    }
    for (int64_t i = 0; i < count; i++)
        squares += (sorted[i] - mean) * (sorted[i] - mean);
    const double deviation = sqrt(squares / (count - 1));
    const double spread = interquartile > 0 ? fmin(deviation, interquartile / 1.34) : deviation;
    const double bandwidth = fmax(0.9 * spread * pow(count, -0.2) / step, 1);
    for (int i = 0; i < STEPS; i++) {
        density[i] = 0;
        for (int j = 0; j < STEPS; j++)
            density[i] += mass[j] * exp(-0.5 * pow((i - j) / bandwidth, 2));
        peak = fmax(peak, density[i]);
    }
    for (int i = 0; i < STEPS; i++)
        density[i] /= peak;
}

static void draw_violin(const cp_axes *panel, int row, double *values, int64_t count,
                        cp_colour colour)
{
    const double median = cp_quantile(values, count, 0.5);
    const double lower = cp_quantile(values, count, 0.25), upper = cp_quantile(values, count, 0.75);
    const double range = values[count - 1] - values[0];
    if (range > 0) {
        double density[STEPS];
        cp_point outline[2 * STEPS];
        estimate_density(values, count, upper - lower, density);
        for (int i = 0; i < STEPS; i++) {
            const double x = values[0] + range * i / (STEPS - 1);
            outline[i] = cp_axes_at(panel, x, row - 0.44 * density[i]);
            outline[2 * STEPS - 1 - i] = cp_axes_at(panel, x, row + 0.44 * density[i]);
        }
        cp_draw_path(panel->canvas, outline, CP_LENGTH(outline),
                     (cp_paint){cp_blend(colour, CP_WHITE, 0.25), CP_GREY, .width = 0.3});
    }
    cp_draw_line(panel->canvas, cp_axes_at(panel, lower, row), cp_axes_at(panel, upper, row),
                 (cp_paint){.line = CP_INK, .width = 1.8});
    cp_draw_disc(panel->canvas, cp_axes_at(panel, median, row), 1.5,
                 (cp_paint){CP_WHITE, CP_INK, .width = 0.5});
}

static void draw_limits(const cp_axes *panel, const float *limit, int groups)
{
    for (int g = 0; limit && g < groups; g++)
        if (isfinite(limit[g]))
            cp_draw_line(panel->canvas, cp_axes_at(panel, limit[g], g - 0.48),
                         cp_axes_at(panel, limit[g], g + 0.48),
                         (cp_paint){.line = CP_INK, .width = 1, .dashed = true});
}

static cp_canvas *draw_panel(const cp_canvas *model, const cp_violin_panel *violins,
                             const cp_variable *by, cp_axis_scale rows)
{
    const cp_variable *variable = &violins->variable;
    const cp_labels *groups = &by->groups;
    cp_arena *scratch = cp_arena_new(model->arena);
    const cp_members members =
        cp_group_members(scratch, groups->code, groups->count, groups->levels);
    cp_span span = cp_span_of(variable->value, groups->count, 1);
    for (int side = 0; side < 2; side++)
        for (int g = 0; violins->limit[side] && g < groups->levels; g++)
            cp_span_add(&span, violins->limit[side][g]);
    const cp_axis_scale x = cp_scale_over(violins->log ? CP_LOG_AXIS : CP_NUMBER_SCALE,
                                          variable->unit ? variable->unit : variable->name, span);
    const double pitch = fmin(fmax(200.0 / groups->levels, CP_NAME_PITCH), 36);
    const cp_axes panel = cp_axes_new(model, 130, pitch * groups->levels, x, rows);
    double *values = CP_NEW(scratch, double, groups->count);
    for (int g = 0; g < groups->levels; g++) {
        int64_t count = 0;
        for (int64_t m = members.start[g]; m < members.start[g + 1]; m++)
            if (isfinite(variable->value[members.item[m]]))
                values[count++] = variable->value[members.item[m]];
        if (count > 0)
            draw_violin(&panel, g, values, count, by->palette[g]);
    }
    for (int side = 0; side < 2; side++)
        draw_limits(&panel, violins->limit[side], groups->levels);
    cp_arena_free(scratch);
    return cp_axes_finish(&panel, variable->unit ? variable->name : NULL);
}

cp_canvas *cp_draw_violins(const cp_canvas *model, const cp_violin_panel *panels, int count,
                           const cp_variable *by, int columns)
{
    const cp_labels *groups = &by->groups;
    const cp_axis_scale named = cp_scale_of_names(by->name, groups->name, groups->levels);
    const char **blanks = CP_NEW(model->arena, const char *, groups->levels);
    for (int g = 0; g < groups->levels; g++)
        blanks[g] = "";
    const cp_axis_scale unnamed = cp_scale_of_names(NULL, blanks, groups->levels);

    columns = columns ? columns : 4;
    cp_canvas **part = CP_NEW(model->arena, cp_canvas *, count);
    for (int v = 0; v < count; v++)
        part[v] = draw_panel(model, &panels[v], by, v % columns ? unnamed : named);
    return cp_canvas_grid(part, count, columns);
}
