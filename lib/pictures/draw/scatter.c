#include "draw/scatter.h"

#include "base/random.h"

#include <math.h>

/* More background dots than this add nothing to its outline. */
enum { MOST_BACKGROUND = 50000 };

static bool is_blank(const cp_shading *shading, int64_t item)
{
    const cp_variable *variable = shading->variable;
    return variable->value ? !isfinite(variable->value[item]) : variable->groups.code[item] < 0;
}

static int32_t *drawing_order(cp_arena *arena, const cp_shading *shading)
{
    int32_t *order = CP_NEW(arena, int32_t, shading->count);
    int64_t blanks = 0, others = shading->count;
    for (int32_t i = 0; i < shading->count; i++)
        order[is_blank(shading, i) ? blanks++ : --others] = i;
    cp_random random = cp_random_seed(0, "dots");
    cp_random_shuffle(&random, order, blanks);
    cp_random_shuffle(&random, order + blanks, shading->count - blanks);
    return order;
}

cp_shading cp_shade(cp_arena *arena, const cp_variable *variable, int64_t count)
{
    cp_shading shading = {variable, count, .colour = CP_NEW(arena, cp_colour, count)};
    for (int64_t i = 0; i < count; i++)
        if (is_blank(&shading, i))
            shading.colour[i] = CP_FAINT;
        else if (variable->value)
            shading.colour[i] = cp_scale_colour(&variable->scale, variable->value[i]);
        else
            shading.colour[i] = variable->palette[variable->groups.code[i]];
    shading.order = drawing_order(arena, &shading);
    return shading;
}

cp_canvas *cp_group_legend(const cp_canvas *model, const cp_variable *variable, bool blanks,
                           double height)
{
    int count = variable->groups.levels;
    cp_key *keys = CP_NEW(model->arena, cp_key, count + 1);
    for (int g = 0; g < count; g++)
        keys[g] = (cp_key){variable->groups.name[g], .paint = {.fill = variable->palette[g]}};
    if (blanks)
        keys[count++] =
            (cp_key){variable->rest ? variable->rest : "missing", .paint = {.fill = CP_FAINT}};
    return cp_legend(model, variable->name, keys, count, height);
}

cp_canvas *cp_shading_legend(const cp_canvas *model, const cp_shading *shading, double height)
{
    const cp_variable *variable = shading->variable;
    if (variable->value)
        return cp_colour_bar(model, variable->unit ? variable->unit : variable->name,
                             &variable->scale);
    const bool blanks = shading->count > 0 && is_blank(shading, shading->order[0]);
    return cp_group_legend(model, variable, blanks, height);
}

typedef struct {
    cp_dot_mark *dot;
    int64_t count, capacity;
} dot_list;

static void add_dot(dot_list *list, const cp_axes *panel, const float *point, cp_colour colour)
{
    if (!isfinite(point[0]) || !isfinite(point[1]))
        return;
    const cp_point at = cp_axes_at(panel, point[0], point[1]);
    list->dot = cp_reserve(panel->canvas->arena, list->dot, &list->capacity, list->count + 1,
                           sizeof *list->dot);
    list->dot[list->count++] =
        (cp_dot_mark){(float)(at.x / panel->width), (float)(at.y / panel->height), colour};
}

void cp_axes_scatter(const cp_axes *panel, const cp_dense *points, const cp_shading *shading,
                     const bool *shown, double radius)
{
    dot_list list = {0};
    const int64_t stride = points->rows / MOST_BACKGROUND + 1;
    for (int64_t i = 0; shown && i < points->rows; i += stride)
        if (!shown[shading->order[i]])
            add_dot(&list, panel, cp_row(points, shading->order[i]), CP_FAINT);
    const int64_t background = list.count;
    for (int64_t i = 0; i < points->rows; i++) {
        const int32_t item = shading->order[i];
        if (!shown || shown[item])
            add_dot(&list, panel, cp_row(points, item), shading->colour[item]);
    }
    if (radius == 0) {
        const double crowd = (double)(list.count - background) + 0.02 * (double)background + 1;
        const double room = sqrt(panel->width * panel->height / crowd);
        radius = fmin(fmax(0.22 * room, 0.2), 2);
    }
    cp_draw_cloud(panel->canvas, (cp_box){0, 0, panel->width, panel->height},
                  (cp_cloud){list.dot, list.count, radius});
}

static bool is_free(const cp_axes *panel, cp_box box, const cp_box *taken, int count)
{
    if (box.left < 1 || box.top < 0 || box.right > panel->width || box.bottom > panel->height - 1)
        return false;
    for (int i = 0; i < count; i++)
        if (cp_boxes_overlap(box, taken[i]))
            return false;
    return true;
}

/* Walks outwards along a sunflower spiral, whose points cover the plane evenly. */
static bool find_room(const cp_axes *panel, cp_point home, cp_point half, const cp_box *taken,
                      int count, cp_box *out)
{
    const double golden_angle = 2.399963;
    for (int step = 0; step < 4000; step++) {
        const double x = home.x + 1.5 * sqrt(step) * cos(step * golden_angle);
        const double y = home.y + 1.5 * sqrt(step) * sin(step * golden_angle);
        *out = (cp_box){x - half.x, y - half.y, x + half.x, y + half.y};
        if (is_free(panel, *out, taken, count))
            return true;
    }
    return false;
}

void cp_axes_tags(const cp_axes *panel, const cp_tag *tags, int count)
{
    cp_canvas *canvas = panel->canvas, *lettering = cp_canvas_like(canvas);
    cp_box *taken = CP_NEW(canvas->arena, cp_box, 2 * (int64_t)count);
    int placed = 0;
    for (int i = 0; i < count; i++) {
        const cp_point home = cp_axes_at(panel, tags[i].at.x, tags[i].at.y);
        const double gap = tags[i].clearance;
        if (gap > 0)
            taken[placed++] = (cp_box){home.x - gap, home.y - gap, home.x + gap, home.y + gap};
    }
    for (int i = 0; i < count; i++) {
        const cp_point home = cp_axes_at(panel, tags[i].at.x, tags[i].at.y);
        const cp_point half = {cp_text_width(canvas, CP_SMALL, tags[i].text) / 2 + 1.6,
                               CP_SMALL.size * CP_LINE_HEIGHT / 2 + 0.2};
        cp_box box;
        if (!find_room(panel, home, half, taken, placed, &box))
            continue;
        taken[placed++] = box;
        const cp_point nearest = {fmin(fmax(home.x, box.left), box.right),
                                  fmin(fmax(home.y, box.top), box.bottom)};
        if (hypot(nearest.x - home.x, nearest.y - home.y) > tags[i].clearance + 3)
            cp_draw_line(canvas, home, nearest, (cp_paint){.line = CP_GREY, .width = 0.4});
        cp_draw_box(lettering, box, (cp_paint){.fill = CP_WHITE & 0xe8ffffff});
        cp_draw_text(lettering, (cp_point){box.left + half.x, box.top + half.y}, tags[i].text,
                     (cp_lettering){CP_SMALL, .across = 0.5, .down = 0.5});
    }
    cp_canvas_place(canvas, lettering, (cp_point){0, 0});
}
