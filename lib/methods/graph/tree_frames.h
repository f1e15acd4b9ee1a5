/* A tree of clusters in the stream: the table of its splits, and each cell's leaf. */
#ifndef CP_GRAPH_TREE_FRAMES_H
#define CP_GRAPH_TREE_FRAMES_H

#include "graph/joins.h"
#include "stream/values.h"

#define CP_TREE_FRAMES CP_UNS_SPLITS "/*", CP_UNS_SUBCLUSTERS

/* Stores the tree, as that of the cell column `column`, which holds its cut into `clusters`. */
void cp_put_tree(cp_block *block, const char *column, const cp_cluster_tree *tree,
                 int32_t clusters);

bool cp_has_tree(const cp_block *block);
/* The stored tree and its column, which is "" if the tree has no split. */
cp_status cp_get_tree(cp_block *block, cp_cluster_tree *tree, const char **column);

/* Puts the stored tree's cut into `clusters`, or as many as it has leaves, as a cell column. */
cp_status cp_recut_tree(cp_block *block, const char *column, int32_t clusters, cp_labels *out);

#endif
