/* A binary tree, with its root on the left and a named row for each leaf. */
#ifndef CP_DRAW_DENDROGRAM_H
#define CP_DRAW_DENDROGRAM_H

#include "draw/axes.h"

/* The root is node 0, and children come after their parent. */
typedef struct {
    int child[2];     /* 0 for a leaf */
    double x;         /* of a fork; leaves stand at the right edge */
    const char *text; /* of a leaf */
    cp_colour colour; /* of its dot */
    bool faint;       /* a fork's branches are grey */
} cp_tree_node;

/* Draws in a new panel, which it returns unfinished. */
cp_axes cp_draw_dendrogram(const cp_canvas *model, const cp_tree_node *node, int nodes,
                           cp_axis_scale x, double width);

#endif
