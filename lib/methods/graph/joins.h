/* Clusters that the data bear out: fine groups of cells are joined two at a time into a tree, and
 * the tree is cut where the joins stop being justified.
 *
 * Take two groups, the smaller of n cells whose edges weigh V in all, and edges of weight W between
 * the two. Their mixing is
 *     W / V * n / (n + 2.5 k),
 * with k the size of a neighbourhood, or 20 if that is more. The second factor allows for a group
 * too small to hold its own cells' neighbours. The pair that mixes most is joined first. */
#ifndef CP_GRAPH_JOINS_H
#define CP_GRAPH_JOINS_H

#include "base/names.h"
#include "linalg/matrix.h"

enum { CP_MOST_LEAVES = 4000 }; /* time and memory grow as their square */

typedef struct {
    /* Groups that mix more than this are one cluster. Chosen on labelled data: see graphs.md. */
    double most_mixing;
    /* So are two whose difference is this much explained by depth, if little else is left. Within
     * one simulated type that share is above 0.9, and between labelled types nearly always below
     * 0.8. */
    double most_depth;
    int least_cells; /* of a cluster; 0 for half a neighbourhood, and at least 5 */
    int neighbours;  /* k; 0 for the default of cp_snn_neighbours_for */
    /* A group that keeps less than this share of its edge weight within itself is mixed with any
     * that it has links to. Small pieces of one cloud spread their links over so many others that
     * no pair reaches most_mixing. Most such pieces keep under 0.35, and real clusters over 0.6. */
    double least_inside;
    /* Above 0, distinct groups are joined by where they lie and not by their mixing, which changes
     * only the cuts coarser than the default. Pairs that mix more than this go first, by the mean
     * squared distance between their cells, so that two states of a large type meet before a rare
     * type is lost. The rest follow by Ward's rule, which gives up a clump of doublets before it
     * joins two large types. */
    double least_touch;
} cp_join_options;

#define CP_JOIN_DEFAULTS                                                                           \
    ((cp_join_options){.most_mixing = 0.07, .most_depth = 0.9, .least_inside = 0.5})

typedef struct {
    const cp_sparse *graph; /* symmetric, with positive weights */
    /* Where the graph's cells lie, or NULL. It orders the joins of groups that have no link. */
    const cp_dense *points;
    /* Proportional to each cell's total counts, or NULL. Log values still vary with depth, so
     * the cells of one type lie along a line. With the points, this tells such a line from a
     * difference of type. */
    const float *depth;
} cp_join_input;

/* Why two groups are one cluster, or that they are not. The later reasons are joined first. */
typedef enum { CP_DISTINCT, CP_DEPTH_ONLY, CP_MIXED, CP_TOO_FEW } cp_join_verdict;

typedef struct {
    int32_t left, right; /* nodes; the left has more cells */
    int32_t left_cells, right_cells;
    double links; /* W */
    double mixing;
    double depth;    /* the share of the squared distance between the two that depth explains */
    double residual; /* the rest of it, over the sum of the two groups' variances */
    cp_join_verdict verdict;
} cp_join;

/* The leaves are the nodes from 0, and join j makes node leaves.levels + j. */
typedef struct {
    cp_labels leaves;
    cp_join *join;    /* one fewer than the leaves */
    int32_t clusters; /* the number before the first join of distinct groups */
} cp_cluster_tree;

/* `start` labels every cell, and has from 1 to CP_MOST_LEAVES levels, of which some may be empty.
 * The tree shares its arrays. */
cp_cluster_tree cp_join_clusters(cp_arena *arena, const cp_join_input *input,
                                 const cp_labels *start, const cp_join_options *options);

/* `start` after only the joins of groups with too few cells: leaves that can each be a cluster. */
cp_labels cp_join_small_groups(cp_arena *arena, const cp_join_input *input, const cp_labels *start,
                               const cp_join_options *options);

/* The cells' clusters once the joins have left so many, numbered by falling size. */
cp_labels cp_cut_tree(cp_arena *arena, const cp_cluster_tree *tree, int32_t clusters);
/* The same numbers for the leaves. A leaf whose cluster has no cell gets -1. */
int32_t *cp_leaf_clusters(cp_arena *arena, const cp_cluster_tree *tree, int32_t clusters);

#endif
