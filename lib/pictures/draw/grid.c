#include "draw/grid.h"

#include <math.h>

static const double FULL_RADIUS = 5.5;

static cp_colour grid_colour(const cp_grid *grid, float value)
{
    const double share = (value - grid->span.low) / (grid->span.high - grid->span.low);
    return isnan(value) ? CP_WHITE : cp_ramp_colour(grid->ramp, share);
}

static cp_canvas *size_legend(const cp_canvas *model, const char *title)
{
    enum { SIZES = 4 };
    cp_key keys[SIZES];
    for (int i = 0; i < SIZES; i++) {
        const double share = 1 - (double)i / SIZES;
        keys[i] = (cp_key){cp_format(model->arena, "%.0f%%", 100 * share),
                           {.fill = CP_GREY},
                           FULL_RADIUS * sqrt(share)};
    }
    return cp_legend(model, title, keys, SIZES, INFINITY);
}

cp_canvas *cp_draw_dot_grid(const cp_canvas *model, const cp_grid *grid, const cp_dense *share,
                            const char *share_title)
{
    const cp_axes panel = cp_axes_new(model, CP_NAME_PITCH * share->cols,
                                      CP_NAME_PITCH * share->rows, grid->x, grid->y);
    for (int r = 0; r < share->rows; r++) {
        const double y = cp_axes_at(&panel, 0, r).y;
        cp_draw_line(panel.canvas, (cp_point){0, y}, (cp_point){panel.width, y},
                     (cp_paint){.line = CP_FAINT, .width = 0.3});
        for (int c = 0; c < share->cols; c++) {
            const float value = cp_row(&grid->value, r)[c], area = cp_row(share, r)[c];
            if (area > 0 && !isnan(value))
                cp_draw_disc(panel.canvas, cp_axes_at(&panel, c, r), FULL_RADIUS * sqrtf(area),
                             (cp_paint){grid_colour(grid, value), CP_GREY, .width = 0.25});
        }
    }
    cp_canvas *figure = cp_axes_finish(&panel, NULL);
    cp_canvas *legends = cp_colour_bar(model, grid->unit, grid->ramp, grid->span);
    if (panel.height < 170)
        cp_canvas_add_right(legends, size_legend(model, share_title));
    else
        cp_canvas_add_below(legends, size_legend(model, share_title));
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
    cp_canvas_add_right(figure, cp_colour_bar(model, grid->unit, grid->ramp, grid->span));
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
                          cp_axis_scale parts, const char *title, const char *const *notes)
{
    const cp_axis_scale percent = {CP_NUMBER_SCALE, title, 0, 100, NULL};
    const cp_axes panel = cp_axes_new(model, 220, CP_NAME_PITCH * counts->rows, percent, rows);
    const cp_colour *palette = cp_palette(model->arena, (int)counts->cols);
    for (int r = 0; r < counts->rows; r++) {
        draw_bar(&panel, counts, r, palette);
        if (notes)
            cp_draw_text(panel.canvas, (cp_point){panel.width + 4, cp_axes_at(&panel, 0, r).y},
                         notes[r], (cp_lettering){CP_SMALL, .down = 0.5});
    }
    cp_key *keys = CP_NEW(model->arena, cp_key, counts->cols);
    for (int64_t c = 0; c < counts->cols; c++)
        keys[c] = (cp_key){parts.name[c], .paint = {.fill = palette[c]}};
    cp_canvas *figure = cp_axes_finish(&panel, NULL);
    cp_canvas_add_right(
        figure, cp_legend(model, parts.title, keys, (int)counts->cols, fmax(panel.height, 120)));
    return figure;
}
