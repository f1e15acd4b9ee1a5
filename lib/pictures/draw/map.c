#include "draw/scatter.h"

#include <math.h>

enum { BINS = 16 };
/* A group with less than one in this many of the items would vanish under its tag. */
enum { SMALL_GROUP = 12 };
/* The square points of map that each tag needs. */
enum { TAG_ROOM = 480 };

/* The items of one group in one square of a coarse grid. */
typedef struct {
    double count, x, y;
} bin;

static cp_axes square_panel(const cp_canvas *model, const cp_dense *points,
                            const cp_map_style *style, double side)
{
    cp_axis_scale scale[2];
    for (int d = 0; d < 2; d++)
        scale[d] = cp_scale_over(style->ticks ? CP_NUMBER_SCALE : CP_BARE_SCALE,
                                 d ? style->y_title : style->x_title,
                                 cp_span_of(points->value + d, points->rows, points->cols));
    return cp_axes_new(model, side, side, scale[0], scale[1]);
}

/* The mean of the items in the fullest three-by-three patch of a group's grid. Unlike the mean
 * of the whole group, it lies among the items even if they form several islands. */
static cp_point densest_spot(const bin *grid)
{
    bin best = {0};
    for (int centre = 0; centre < BINS * BINS; centre++) {
        const int row = centre / BINS, col = centre % BINS;
        bin sum = {0};
        for (int r = CP_MAX(row - 1, 0); r <= CP_MIN(row + 1, BINS - 1); r++)
            for (int c = CP_MAX(col - 1, 0); c <= CP_MIN(col + 1, BINS - 1); c++) {
                const bin *part = &grid[r * BINS + c];
                sum = (bin){sum.count + part->count, sum.x + part->x, sum.y + part->y};
            }
        if (sum.count > best.count)
            best = sum;
    }
    return best.count > 0 ? (cp_point){best.x / best.count, best.y / best.count}
                          : (cp_point){NAN, NAN};
}

static void tag_groups(const cp_axes *panel, const cp_dense *points, const cp_labels *groups,
                       const char *const *text, const bool *shown)
{
    cp_arena *scratch = cp_arena_new(panel->canvas->arena);
    bin(*grid)[BINS * BINS] = cp_alloc(scratch, groups->levels, sizeof *grid);
    for (int64_t i = 0; i < points->rows; i++) {
        const float *point = cp_row(points, i);
        if (groups->code[i] < 0 || (shown && !shown[i]) || !isfinite(point[0] + point[1]))
            continue;
        const cp_point at = cp_axes_at(panel, point[0], point[1]);
        const int row = (int)(at.y / panel->height * BINS), col = (int)(at.x / panel->width * BINS);
        bin *cell = &grid[groups->code[i]][row * BINS + col];
        *cell = (bin){cell->count + 1, cell->x + point[0], cell->y + point[1]};
    }
    cp_tag *tags = CP_NEW(scratch, cp_tag, groups->levels);
    int count = 0;
    for (int g = 0; g < groups->levels; g++) {
        const cp_point spot = densest_spot(grid[g]);
        if (isfinite(spot.x))
            tags[count++] = (cp_tag){
                text[g], spot, .clearance = groups->size[g] * SMALL_GROUP < groups->count ? 2 : 0};
    }
    cp_axes_tags(panel, tags, count);
    cp_arena_free(scratch);
}

/* Names that would cover too much of the map give way to letters, which are then put before the
 * names in the legend. Numbers would pass for those of clusters. Returns the text for the map. */
static const char **choose_tags(const cp_canvas *model, cp_labels *groups, double side)
{
    enum { LETTERS = 26 };
    const double widest = cp_widest_text(model, CP_SMALL, groups->name, groups->levels);
    double length = 0;
    for (int g = 0; g < groups->levels; g++)
        length += cp_text_width(model, CP_SMALL, groups->name[g]);
    if (widest < 20 || (widest < 0.45 * side && length < 2.5 * side))
        return groups->name;
    const char **letter = CP_NEW(model->arena, const char *, groups->levels);
    const char **keyed = CP_NEW(model->arena, const char *, groups->levels);
    for (int g = 0; g < groups->levels; g++) {
        letter[g] = g < LETTERS
                        ? cp_format(model->arena, "%c", 'a' + g)
                        : cp_format(model->arena, "%c%c", 'a' + g / LETTERS - 1, 'a' + g % LETTERS);
        keyed[g] = cp_format(model->arena, "%s: %s", letter[g], groups->name[g]);
    }
    groups->name = keyed;
    return letter;
}

static void draw_arrowhead(cp_canvas *canvas, const cp_point *path, int64_t count)
{
    const double length = 6, half_width = 3;
    const cp_point tip = path[count - 1];
    /* The direction is that of the last stretch as long as the head. */
    int64_t from = count - 1;
    while (from > 0 && hypot(tip.x - path[from].x, tip.y - path[from].y) < length)
        from--;
    const double angle = atan2(tip.y - path[from].y, tip.x - path[from].x);
    const cp_point along = {cos(angle), sin(angle)};
    const cp_point head[] = {{tip.x + length * along.x, tip.y + length * along.y},
                             {tip.x - half_width * along.y, tip.y + half_width * along.x},
                             {tip.x + half_width * along.y, tip.y - half_width * along.x}};
    cp_draw_path(canvas, head, CP_LENGTH(head), (cp_paint){CP_INK, CP_WHITE, .width = 0.4});
}

static void draw_arrows(const cp_axes *panel, const cp_arrow *arrow, int count)
{
    cp_canvas *lines = cp_canvas_like(panel->canvas);
    cp_tag *tags = CP_NEW(lines->arena, cp_tag, count);
    int named = 0;
    for (int a = 0; a < count; a++) {
        const int64_t points = arrow[a].points.rows;
        if (points < 2)
            continue;
        cp_point *path = CP_NEW(lines->arena, cp_point, points), at = {0, 0};
        for (int64_t i = 0; i < points; i++) {
            at = (cp_point){cp_row(&arrow[a].points, i)[0], cp_row(&arrow[a].points, i)[1]};
            path[i] = cp_axes_at(panel, at.x, at.y);
        }
        /* Every white edge goes under every line, so that lines which share a stem stay whole. */
        cp_draw_path(panel->canvas, path, points, (cp_paint){.line = CP_WHITE, .width = 2.6});
        cp_draw_path(lines, path, points, (cp_paint){.line = CP_INK, .width = 1.3});
        draw_arrowhead(lines, path, points);
        if (arrow[a].name)
            tags[named++] = (cp_tag){arrow[a].name, at, .clearance = 7};
    }
    cp_canvas_place(panel->canvas, lines, (cp_point){0, 0});
    cp_axes_tags(panel, tags, named);
}

cp_canvas *cp_draw_map(const cp_canvas *model, const cp_dense *points, const cp_variable *colour,
                       const cp_map_style *style)
{
    const cp_labels *split = style->split;
    const int panels = split ? split->levels : 1;
    const double side = style->side * (panels > 9 ? 0.5 : panels > 2 ? 0.7 : 1);
    cp_variable variable = *colour;
    const bool tagged =
        style->tagged && !variable.value && variable.groups.levels * TAG_ROOM < side * side;
    const char **tags = tagged ? choose_tags(model, &variable.groups, side) : NULL;
    cp_arena *scratch = cp_arena_new(model->arena);
    const cp_shading shading = cp_shade(scratch, &variable, points->rows);

    cp_axes panel = square_panel(model, points, style, side);
    cp_canvas **part = CP_NEW(model->arena, cp_canvas *, panels);
    bool *shown = split ? CP_NEW(scratch, bool, points->rows) : NULL;
    for (int p = 0; p < panels; p++) {
        for (int64_t i = 0; split && i < points->rows; i++)
            shown[i] = split->code[i] == p;
        panel.canvas = cp_canvas_like(model);
        cp_axes_scatter(&panel, points, &shading, shown, style->radius);
        draw_arrows(&panel, style->arrow, style->arrows);
        if (tags)
            tag_groups(&panel, points, &variable.groups, tags, shown);
        part[p] = cp_axes_finish(&panel, split ? split->name[p] : style->title);
    }
    cp_canvas *map = cp_canvas_grid(part, panels, style->columns);
    if (!style->no_legend)
        cp_canvas_add_right(map, cp_shading_legend(model, &shading, map->box.bottom));
    if (split && style->title)
        cp_canvas_add_title(map, style->title);
    cp_arena_free(scratch);
    return map;
}
