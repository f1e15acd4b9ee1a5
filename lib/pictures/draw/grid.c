#include "draw/grid.h"

#include <math.h>

static const double FULL_RADIUS = 5.5;
static const cp_colour SHADED = 0xfff1f1f1;

static cp_colour grid_colour(const cp_grid *grid, float value)
{
    return isnan(value) ? CP_WHITE : cp_scale_colour(&grid->scale, value);
}

static cp_canvas *size_legend(const cp_canvas *model, const cp_size_key *key)
{
    cp_key keys[CP_LENGTH(key->step)];
    int count = 0;
    for (; count < CP_LENGTH(key->step) && key->step[count].name; count++)
        keys[count] = (cp_key){
            key->step[count].name, {.fill = CP_GREY}, FULL_RADIUS * sqrtf(key->step[count].area)};
    return cp_legend(model, key->title, keys, count, INFINITY);
}

cp_canvas *cp_draw_dot_grid(const cp_canvas *model, const cp_grid *grid, const cp_dense *area,
                            const cp_size_key *key)
{
    const cp_axes panel = cp_axes_new(model, CP_NAME_PITCH * area->cols, CP_NAME_PITCH * area->rows,
                                      grid->x, grid->y);
    for (int r = 0; r < area->rows; r++) {
        const double y = cp_axes_at(&panel, 0, r).y;
        if (grid->band && grid->band[r] % 2)
            cp_draw_box(panel.canvas,
                        (cp_box){0, y - CP_NAME_PITCH / 2, panel.width, y + CP_NAME_PITCH / 2},
                        (cp_paint){SHADED, SHADED, .width = 0.2});
        cp_draw_line(panel.canvas, (cp_point){0, y}, (cp_point){panel.width, y},
                     (cp_paint){.line = CP_FAINT, .width = 0.3});
        for (int c = 0; c < area->cols; c++) {
            const float value = cp_row(&grid->value, r)[c], size = cp_row(area, r)[c];
            if (size > 0 && !isnan(value))
                cp_draw_disc(panel.canvas, cp_axes_at(&panel, c, r), FULL_RADIUS * sqrtf(size),
                             (cp_paint){grid_colour(grid, value), CP_GREY, .width = 0.25});
        }
    }
    cp_canvas *figure = cp_axes_finish(&panel, NULL);
    cp_canvas *legends = cp_colour_bar(model, grid->unit, &grid->scale);
    if (panel.height < 120)
        cp_canvas_add_right(legends, size_legend(model, key));
    else
        cp_canvas_add_below(legends, size_legend(model, key));
    cp_canvas_add_right(figure, legends);
    return figure;
}

cp_canvas *cp_draw_heatmap(const cp_canvas *model, const cp_grid *grid, int strips)
{
    const int64_t rows = grid->value.rows, cols = grid->value.cols, names = cols / strips;
    const double pitch = fmin(fmax(320.0 / names, CP_NAME_PITCH), 100);
    const cp_axes panel = cp_axes_new(model, pitch * names, 9.0 * rows, grid->x, grid->y);
    cp_colour *colour = CP_NEW(model->arena, cp_colour, rows * cols);
    for (int64_t i = 0; i < rows * cols; i++)
        colour[i] = grid_colour(grid, grid->value.value[i]);
    cp_draw_tiles(panel.canvas, (cp_box){0, 0, panel.width, panel.height},
                  (cp_tiles){colour, rows, cols});
    for (int i = 1; i < names; i++)
        cp_draw_line(panel.canvas, (cp_point){i * pitch, 0}, (cp_point){i * pitch, panel.height},
                     (cp_paint){.line = CP_WHITE, .width = 1});
    cp_canvas *figure = cp_axes_finish(&panel, NULL);
    cp_canvas_add_right(figure, cp_colour_bar(model, grid->unit, &grid->scale));
    return figure;
}

static void draw_bar(const cp_axes *panel, const cp_dense *counts, int row,
                     const cp_colour *palette)
{
    const float *count = cp_row(counts, row);
    double total = 0, sum = 0;
    for (int64_t c = 0; c < counts->cols; c++)
        total += count[c];
    for (int64_t c = 0; c < counts->cols; c++) {
        if (count[c] == 0)
            continue;
        const cp_point from = cp_axes_at(panel, 100 * sum / total, row - 0.4);
        sum += count[c];
        const cp_point to = cp_axes_at(panel, 100 * sum / total, row + 0.4);
        cp_draw_box(panel->canvas, (cp_box){from.x, from.y, to.x, to.y},
                    (cp_paint){palette[c], to.x - from.x > 1 ? CP_WHITE : 0, .width = 0.3});
    }
}

cp_canvas *cp_draw_shares(const cp_canvas *model, const cp_dense *counts, cp_axis_scale rows,
                          const cp_variable *parts, const char *title, const char *const *notes)
{
    const cp_axis_scale percent = {CP_NUMBER_SCALE, title, 0, 100, NULL};
    const cp_axes panel = cp_axes_new(model, 220, CP_NAME_PITCH * counts->rows, percent, rows);
    for (int r = 0; r < counts->rows; r++) {
        draw_bar(&panel, counts, r, parts->palette);
        if (notes)
            cp_draw_text(panel.canvas, (cp_point){panel.width + 4, cp_axes_at(&panel, 0, r).y},
                         notes[r], (cp_lettering){CP_SMALL, .down = 0.5});
    }
    cp_canvas *figure = cp_axes_finish(&panel, NULL);
    cp_canvas_add_right(figure, cp_group_legend(model, parts, false, fmax(panel.height, 120)));
    return figure;
}
