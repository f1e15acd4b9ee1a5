/* A graph whose nodes stand in named columns, and whose links join different columns. */
#ifndef CP_DRAW_NETWORK_H
#define CP_DRAW_NETWORK_H

#include "draw/legend.h"

/* With more columns than this, they are packed closely, and their names are turned. */
enum { CP_ROOMY_COLUMNS = 6 };

typedef struct {
    int column;
    const char *label;
} cp_node;

typedef struct {
    int from, to;  /* nodes */
    int kind;      /* gives the colour */
    double weight; /* from 0 to 1; gives the width */
    bool weak;     /* is dashed, and has its weight written on it */
} cp_link;

typedef struct {
    cp_words columns, kinds;
    const cp_node *node;
    const cp_link *link;
    int nodes, links;
    const char *kind_title, *weight_title;
    const char *loose, *weak; /* what to call a node with no link, and a weak link */
} cp_network;

/* Nodes that are connected share a band of rows, so links of different bands never cross.
 * Nodes with no link come last. */
cp_canvas *cp_draw_network(const cp_canvas *model, const cp_network *network);

#endif
