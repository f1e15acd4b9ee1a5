#include "draw/canvas.h"

#include <math.h>

/* Between the parts of a figure. */
static const double GAP = 12;

static const cp_box NOTHING = {INFINITY, INFINITY, -INFINITY, -INFINITY};

static cp_box unite(cp_box a, cp_box b)
{
    return (cp_box){fmin(a.left, b.left), fmin(a.top, b.top), fmax(a.right, b.right),
                    fmax(a.bottom, b.bottom)};
}

bool cp_boxes_overlap(cp_box a, cp_box b)
{
    return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
}

cp_canvas *cp_canvas_like(const cp_canvas *model)
{
    cp_canvas *canvas = CP_NEW(model->arena, cp_canvas, 1);
    *canvas = (cp_canvas){.arena = model->arena, .font = model->font};
    return canvas;
}

cp_canvas *cp_canvas_new(cp_arena *arena, const char *font_family)
{
    return cp_canvas_like(&(cp_canvas){.arena = arena, .font = cp_font_open(arena, font_family)});
}

static void add(cp_canvas *canvas, cp_draw_mark mark)
{
    canvas->box = canvas->marks ? unite(canvas->box, mark.box) : mark.box;
    canvas->mark =
        cp_reserve(canvas->arena, canvas->mark, &canvas->capacity, canvas->marks + 1, sizeof mark);
    canvas->mark[canvas->marks++] = mark;
}

void cp_draw_path(cp_canvas *canvas, const cp_point *points, int64_t count, cp_paint paint)
{
    if (count < 2)
        return;
    cp_box box = NOTHING;
    for (int64_t i = 0; i < count; i++)
        box = unite(box, (cp_box){points[i].x, points[i].y, points[i].x, points[i].y});
    cp_point *within = CP_NEW(canvas->arena, cp_point, count);
    for (int64_t i = 0; i < count; i++)
        within[i] = (cp_point){points[i].x - box.left, points[i].y - box.top};
    add(canvas, (cp_draw_mark){CP_PATH_MARK, box, paint, .path = {within, count}});
}

void cp_draw_line(cp_canvas *canvas, cp_point from, cp_point to, cp_paint paint)
{
    cp_draw_path(canvas, (cp_point[]){from, to}, 2, paint);
}

void cp_draw_box(cp_canvas *canvas, cp_box box, cp_paint paint)
{
    const cp_point corners[] = {
        {box.left, box.top}, {box.right, box.top}, {box.right, box.bottom}, {box.left, box.bottom}};
    cp_draw_path(canvas, corners, 4, paint);
}

void cp_draw_disc(cp_canvas *canvas, cp_point centre, double radius, cp_paint paint)
{
    const cp_box box = {centre.x - radius, centre.y - radius, centre.x + radius, centre.y + radius};
    add(canvas, (cp_draw_mark){.kind = CP_DISC_MARK, .box = box, .paint = paint});
}

void cp_draw_cloud(cp_canvas *canvas, cp_box box, cp_cloud cloud)
{
    add(canvas, (cp_draw_mark){.kind = CP_CLOUD_MARK, .box = box, .cloud = cloud});
}

void cp_draw_tiles(cp_canvas *canvas, cp_box box, cp_tiles tiles)
{
    add(canvas, (cp_draw_mark){.kind = CP_TILES_MARK, .box = box, .tiles = tiles});
}

cp_box cp_draw_text(cp_canvas *canvas, cp_point at, const char *text, cp_lettering style)
{
    const cp_words lines =
        cp_font_wrap(canvas->arena, canvas->font, style.face, cp_printable(canvas->arena, text),
                     style.wrap > 0 ? style.wrap : -1);
    const double pitch = style.face.size * CP_LINE_HEIGHT, count = (double)lines.count;
    cp_box whole = NOTHING;
    for (int i = 0; i < lines.count; i++) {
        const double length = cp_font_width(canvas->font, style.face, lines.item[i]);
        const double left =
            at.x + (style.turned ? (i - style.across * count) * pitch : -style.across * length);
        const double top =
            at.y + (style.turned ? -style.down * length : (i - style.down * count) * pitch);
        const cp_box box = {left, top, left + (style.turned ? pitch : length),
                            top + (style.turned ? length : pitch)};
        add(canvas,
            (cp_draw_mark){CP_TEXT_MARK, box, {.fill = CP_INK}, .text = {lines.item[i], style}});
        whole = unite(whole, box);
    }
    return whole;
}

double cp_text_width(const cp_canvas *canvas, cp_face face, const char *text)
{
    return cp_font_width(canvas->font, face, cp_printable(canvas->arena, text));
}

double cp_widest_text(const cp_canvas *canvas, cp_face face, const char *const *text, int count)
{
    double widest = 0;
    for (int i = 0; i < count; i++)
        widest = fmax(widest, cp_text_width(canvas, face, text[i]));
    return widest;
}

void cp_canvas_place(cp_canvas *canvas, const cp_canvas *part, cp_point at)
{
    for (int64_t i = 0; i < part->marks; i++) {
        cp_draw_mark mark = part->mark[i];
        mark.box = (cp_box){mark.box.left + at.x, mark.box.top + at.y, mark.box.right + at.x,
                            mark.box.bottom + at.y};
        add(canvas, mark);
    }
}

void cp_canvas_add_right(cp_canvas *canvas, const cp_canvas *part)
{
    cp_canvas_place(canvas, part,
                    (cp_point){canvas->box.right + GAP - part->box.left, -part->box.top});
}

void cp_canvas_add_below(cp_canvas *canvas, const cp_canvas *part)
{
    const double top = canvas->marks ? canvas->box.bottom + GAP : 0;
    cp_canvas_place(canvas, part, (cp_point){-part->box.left, top - part->box.top});
}

void cp_canvas_add_title(cp_canvas *canvas, const char *title)
{
    const cp_box box = canvas->box;
    cp_draw_text(canvas, (cp_point){box.left, box.top - GAP / 2}, title,
                 (cp_lettering){{11, true}, .down = 1, .wrap = box.right - box.left});
}

void cp_canvas_add_note(cp_canvas *canvas, const char *note)
{
    const cp_box box = canvas->box;
    cp_draw_text(canvas, (cp_point){box.left, box.bottom + GAP / 2}, note,
                 (cp_lettering){CP_SMALL, .wrap = box.right - box.left});
}

/* For a figure about twice as wide as it is high, with its rows evenly filled. */
static int choose_columns(cp_box part, int count)
{
    const double shape = (part.right - part.left) / (part.bottom - part.top);
    const int most = (int)fmax(1, sqrt(2 * count / shape) + 0.6), rows = (count + most - 1) / most;
    return (count + rows - 1) / rows;
}

cp_canvas *cp_canvas_grid(cp_canvas *const *parts, int count, int columns)
{
    if (columns == 0)
        columns = choose_columns(parts[0]->box, count);
    cp_canvas *grid = cp_canvas_like(parts[0]);
    /* The box around each column's parts, and each row's, when their origins coincide. */
    cp_box *column = CP_NEW(grid->arena, cp_box, columns),
           *row = CP_NEW(grid->arena, cp_box, count);
    for (int i = 0; i < count; i++) {
        column[i % columns] = unite(column[i % columns], parts[i]->box);
        row[i / columns] = unite(row[i / columns], parts[i]->box);
    }
    cp_point at = {0, 0};
    for (int i = 0; i < count; i++) {
        const int c = i % columns, r = i / columns;
        if (c > 0)
            at.x += column[c - 1].right + GAP - column[c].left;
        else if (r > 0)
            at = (cp_point){0, at.y + row[r - 1].bottom + GAP - row[r].top};
        cp_canvas_place(grid, parts[i], at);
    }
    return grid;
}
