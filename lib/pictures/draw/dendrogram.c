#include "draw/dendrogram.h"

/* Gives the leaves under a node their rows, from `first`, and each fork the middle of its
 * children's. Returns the next free row. */
static int place_rows(const cp_tree_node *node, int at, int first, double *row)
{
    const int *child = node[at].child;
    if (!child[0]) {
        row[at] = first;
        return first + 1;
    }
    const int next = place_rows(node, child[1], place_rows(node, child[0], first, row), row);
    row[at] = (row[child[0]] + row[child[1]]) / 2;
    return next;
}

cp_axes cp_draw_dendrogram(const cp_canvas *model, const cp_tree_node *node, int nodes,
                           cp_axis_scale x, double width)
{
    double *row = CP_NEW(model->arena, double, nodes);
    const int leaves = place_rows(node, 0, 0, row);
    /* The axis points up, so rows go down it from 0. */
    const cp_axis_scale y = {CP_BARE_SCALE, NULL, 0.5 - leaves, 0.5, NULL};
    const cp_axes panel = cp_axes_new(model, width, (CP_NAME_PITCH + 1) * leaves, x, y);
    for (int n = 0; n < nodes; n++) {
        const cp_paint paint = {.line = node[n].faint ? CP_PALE : CP_INK, .width = 0.9};
        for (int side = 0; node[n].child[0] && side < 2; side++) {
            const int c = node[n].child[side];
            const cp_point branch[] = {{node[n].x, -row[n]},
                                       {node[n].x, -row[c]},
                                       {node[c].child[0] ? node[c].x : x.high, -row[c]}};
            cp_axes_curve(&panel, branch, CP_LENGTH(branch), paint);
        }
    }
    for (int n = 0; n < nodes; n++) {
        if (node[n].child[0])
            continue;
        const cp_point at = cp_axes_at(&panel, x.high, -row[n]);
        cp_draw_disc(panel.canvas, at, 3.5, (cp_paint){.fill = node[n].colour});
        cp_draw_text(panel.canvas, (cp_point){at.x + 7, at.y}, node[n].text,
                     (cp_lettering){CP_SMALL, .down = 0.5});
    }
    return panel;
}
