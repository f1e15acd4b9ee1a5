#include "draw/network.h"

#include "graph/sets.h"

#include <math.h>

static const double NODE_HEIGHT = 13;
static const cp_paint LINKED_NODE = {0xffe8e8e8, CP_INK, 0.6, false};
static const cp_paint LOOSE_NODE = {CP_WHITE, CP_GREY, 0.6, true};

typedef struct {
    const cp_network *network;
    bool *linked;      /* for each node */
    cp_point *centre;  /* for each node */
    double node_width; /* the same for all */
    cp_point pitch;    /* of the columns and rows */
} layout;

static bool crowded(const cp_network *network)
{
    return network->columns.count > CP_ROOMY_COLUMNS;
}

/* A band is named by its first node. Loose nodes share the one after all others. */
static int32_t *find_bands(cp_arena *arena, const layout *plan)
{
    const cp_network *network = plan->network;
    int32_t *parent = cp_identity(arena, network->nodes);
    for (int l = 0; l < network->links; l++)
        cp_sets_join(parent, network->link[l].from, network->link[l].to);
    int32_t *band = CP_NEW(arena, int32_t, network->nodes);
    for (int n = 0; n < network->nodes; n++)
        band[n] = plan->linked[n] ? cp_set_of(parent, n) : network->nodes;
    return band;
}

static layout lay_out(const cp_canvas *model, const cp_network *network)
{
    cp_arena *arena = model->arena;
    layout plan = {network, CP_NEW(arena, bool, network->nodes),
                   CP_NEW(arena, cp_point, network->nodes), .node_width = 16};
    for (int l = 0; l < network->links; l++)
        plan.linked[network->link[l].from] = plan.linked[network->link[l].to] = true;
    for (int n = 0; n < network->nodes; n++)
        plan.node_width =
            fmax(plan.node_width, cp_text_width(model, CP_SMALL, network->node[n].label) + 8);
    /* With more than two columns, links need room to arch over the nodes between their ends. */
    plan.pitch =
        network->columns.count > 2
            ? (cp_point){plan.node_width + (crowded(network) ? 10 : 30), crowded(network) ? 26 : 36}
            : (cp_point){plan.node_width + 110, 18};

    const cp_members bands =
        cp_group_members(arena, find_bands(arena, &plan), network->nodes, network->nodes + 1);
    double top = plan.pitch.y - NODE_HEIGHT / 2;
    for (int b = 0; b <= network->nodes; b++) {
        const double pitch = b < network->nodes ? plan.pitch.y : NODE_HEIGHT + 5;
        int *used = CP_NEW(arena, int, network->columns.count), rows = 0;
        for (int64_t m = bands.start[b]; m < bands.start[b + 1]; m++) {
            const int node = bands.item[m], column = network->node[node].column;
            plan.centre[node] = (cp_point){column * plan.pitch.x, top + pitch * used[column]++};
            rows = CP_MAX(rows, used[column]);
        }
        top += rows * pitch;
        cp_release(used);
    }
    return plan;
}

static cp_paint link_paint(const cp_colour *palette, int kind, double weight, bool weak)
{
    return (cp_paint){.line = palette[kind], .width = 0.6 + 1.4 * fmax(weight, 0), .dashed = weak};
}

/* Neighbouring columns are joined side to side by an S, and others top to top by an arch.
 * Returns the link's middle. */
static cp_point draw_link(cp_canvas *canvas, const layout *plan, const cp_link *link,
                          cp_paint paint)
{
    enum { POINTS = 17 };
    const bool forwards = plan->centre[link->from].x < plan->centre[link->to].x;
    cp_point from = plan->centre[forwards ? link->from : link->to];
    cp_point to = plan->centre[forwards ? link->to : link->from];
    const double columns = round((to.x - from.x) / plan->pitch.x);
    const double inset = plan->node_width / (columns > 1 ? 2 * columns : 2);
    const double rise = columns > 1 ? NODE_HEIGHT / 2 : 0;
    const double arch = columns > 1 ? (plan->pitch.y - NODE_HEIGHT - 2) * (1 - 1.3 / columns) : 0;
    from = (cp_point){from.x + inset, from.y - rise};
    to = (cp_point){to.x - inset, to.y - rise};
    cp_point curve[POINTS];
    for (int i = 0; i < POINTS; i++) {
        const double angle = M_PI * i / (POINTS - 1), t = (1 - cos(angle)) / 2;
        curve[i] = (cp_point){from.x + (to.x - from.x) * t,
                              from.y + (to.y - from.y) * t * t * (3 - 2 * t) - arch * sin(angle)};
    }
    if (columns > 1)
        paint.width *= 0.7;
    cp_draw_path(canvas, curve, POINTS, paint);
    return curve[POINTS / 2];
}

/* Writes a weight unless other text is there. */
static void write_weight(cp_canvas *figure, cp_point at, double weight)
{
    const char *text = cp_grouped(figure->arena, weight, 2);
    const cp_point half = {cp_text_width(figure, CP_SMALL, text) / 2 + 1,
                           CP_SMALL.size * CP_LINE_HEIGHT / 2};
    const cp_box box = {at.x - half.x, at.y - half.y, at.x + half.x, at.y + half.y};
    for (int64_t m = 0; m < figure->marks; m++)
        if (figure->mark[m].kind == CP_TEXT_MARK && cp_boxes_overlap(box, figure->mark[m].box))
            return;
    cp_draw_box(figure, box, (cp_paint){.fill = CP_WHITE});
    cp_draw_text(figure, at, text, (cp_lettering){CP_SMALL, .across = 0.5, .down = 0.5});
}

static cp_canvas *draw_legends(const cp_canvas *model, const layout *plan, const cp_colour *palette)
{
    const cp_network *network = plan->network;
    cp_key *keys = CP_NEW(model->arena, cp_key, network->kinds.count + 1);
    int count = 0;
    for (; count < network->kinds.count; count++)
        keys[count] =
            (cp_key){network->kinds.item[count], link_paint(palette, count, 0.8, false), 0};
    keys[count++] = (cp_key){network->loose, LOOSE_NODE, 0};
    cp_canvas *legends = cp_legend(model, network->kind_title, keys, count, INFINITY);

    const cp_colour grey = CP_GREY;
    const cp_key widths[] = {
        {"1", link_paint(&grey, 0, 1, false), 0},
        {network->weak ? network->weak : "0.5", link_paint(&grey, 0, 0.5, network->weak), 0}};
    cp_canvas_add_below(
        legends, cp_legend(model, network->weight_title, widths, CP_LENGTH(widths), INFINITY));
    return legends;
}

cp_canvas *cp_draw_network(const cp_canvas *model, const cp_network *network)
{
    const layout plan = lay_out(model, network);
    const cp_colour *palette = cp_palette(model->arena, (int)network->kinds.count);
    cp_canvas *figure = cp_canvas_like(model);
    const cp_lettering heading = {CP_STRONG, 0.5, 1, .turned = crowded(network),
                                  .wrap = crowded(network) ? 0 : plan.pitch.x - 8};
    for (int c = 0; c < network->columns.count; c++)
        cp_draw_text(figure, (cp_point){c * plan.pitch.x, 0}, network->columns.item[c], heading);
    cp_point *middle = CP_NEW(model->arena, cp_point, network->links);
    for (int l = 0; l < network->links; l++) {
        const cp_link *link = &network->link[l];
        middle[l] = draw_link(figure, &plan, link,
                              link_paint(palette, link->kind, link->weight, link->weak));
    }
    for (int n = 0; n < network->nodes; n++) {
        const cp_point at = plan.centre[n], half = {plan.node_width / 2, NODE_HEIGHT / 2};
        cp_draw_box(figure, (cp_box){at.x - half.x, at.y - half.y, at.x + half.x, at.y + half.y},
                    plan.linked[n] ? LINKED_NODE : LOOSE_NODE);
        cp_draw_text(figure, at, network->node[n].label,
                     (cp_lettering){CP_SMALL, .across = 0.5, .down = 0.5});
    }
    for (int l = 0; !crowded(network) && l < network->links; l++)
        if (network->link[l].weak)
            write_weight(figure, middle[l], network->link[l].weight);
    cp_canvas_add_right(figure, draw_legends(model, &plan, palette));
    return figure;
}
