/* The tree of clusters. Its forks stand in the order in which `leiden -k` makes them. */
#include "draw/dendrogram.h"
#include "graph/tree_frames.h"
#include "plot/variables.h"

#include <math.h>
#include <string.h>

typedef struct {
    cp_block *block;
    cp_cluster_tree tree;
    int shown;    /* leaves of the drawing */
    int32_t *tip; /* for each leaf of the tree, the node drawn for it */
    cp_tree_node *node;
    int nodes;
} drawing;

static void claim_leaves(drawing *d, int32_t at, int tip)
{
    const int32_t leaves = d->tree.leaves.levels;
    if (at < leaves) {
        d->tip[at] = tip;
        return;
    }
    claim_leaves(d, d->tree.join[at - leaves].left, tip);
    claim_leaves(d, d->tree.join[at - leaves].right, tip);
}

/* Returns the number, in the drawing, of a node of the tree. */
static int add_node(drawing *d, int32_t at)
{
    const int32_t leaves = d->tree.leaves.levels, clusters = 2 * leaves - at;
    const int n = d->nodes++;
    if (at < leaves || clusters > d->shown) {
        claim_leaves(d, at, n);
        return n;
    }
    const cp_join *join = &d->tree.join[at - leaves];
    d->node[n].x = clusters;
    d->node[n].faint = join->verdict != CP_DISTINCT;
    d->node[n].child[0] = add_node(d, join->left);
    d->node[n].child[1] = add_node(d, join->right);
    return n;
}

/* For each tip, the cells of each group. */
static int64_t *count_cells(const drawing *d, const cp_labels *groups)
{
    int64_t *count = CP_NEW(d->block->scratch, int64_t, (int64_t)d->nodes * groups->levels);
    for (int64_t i = 0; i < groups->count; i++)
        if (groups->code[i] >= 0)
            count[(int64_t)d->tip[d->tree.leaves.code[i]] * groups->levels + groups->code[i]]++;
    return count;
}

/* Adds to each tip's text the groups that hold over a tenth of its cells. With `paint`, it takes
 * the colour of the largest. */
static void name_tips(const drawing *d, const cp_variable *by, const int64_t *cells, bool paint)
{
    cp_arena *arena = d->block->scratch;
    const int32_t levels = by->groups.levels;
    const int64_t *count = count_cells(d, &by->groups);
    for (int n = 0; n < d->nodes; n++, count += levels) {
        cp_words names = {0};
        int32_t most = 0;
        for (int32_t g = 0; g < levels; g++) {
            most = count[g] > count[most] ? g : most;
            if (10 * count[g] > cells[n])
                cp_words_add(arena, &names, cp_group_title(arena, by->name, by->groups.name[g]));
        }
        if (paint)
            d->node[n].colour = count[most] > 0 ? by->palette[most] : CP_FAINT;
        if (names.count > 0)
            d->node[n].text =
                cp_format(arena, "%s, %s", cp_words_summary(arena, &names, 3), d->node[n].text);
    }
}

cp_status cp_plot_tree(const cp_plot *plot, cp_canvas **out)
{
    cp_block *block = plot->block;
    const cp_plot_options *options = plot->options;
    const char *column;
    drawing d = {.block = block};
    CP_TRY(cp_get_tree(block, &d.tree, &column));
    const int32_t leaves = d.tree.leaves.levels, kept = d.tree.clusters;
    d.shown = CP_MIN(CP_MIN(options->top ? options->top : kept + 5, leaves), CP_MOST_GROUPS);
    d.tip = CP_NEW(block->scratch, int32_t, leaves);
    d.node = CP_NEW(block->scratch, cp_tree_node, 2 * (int64_t)d.shown);
    add_node(&d, 2 * leaves - 2);

    int64_t *cells = CP_NEW(block->scratch, int64_t, d.nodes);
    for (int32_t leaf = 0; leaf < leaves; leaf++)
        cells[d.tip[leaf]] += d.tree.leaves.size[leaf];
    for (int n = 0; n < d.nodes; n++)
        d.node[n].text = cp_counted(block->scratch, cells[n], "cell");
    cp_variable by;
    if (options->by) {
        CP_TRY(cp_get_grouping(plot, options->by, &by));
        name_tips(&d, &by, cells, true);
    }
    CP_TRY(cp_get_grouping(plot, cp_grouping_column(block, *column ? column : NULL), &by));
    if (!options->by || strcmp(options->by, by.name) != 0)
        name_tips(&d, &by, cells, !options->by);

    const cp_axis_scale x = {CP_WHOLE_SCALE, "number of clusters (leiden -k)", 1.3, d.shown + 1,
                             NULL};
    const cp_axes panel = cp_draw_dendrogram(plot->model, d.node, d.nodes, x,
                                             fmax(0.8 * options->size, 4.0 * d.shown));
    if (kept < d.shown)
        cp_axes_upright(&panel, kept + 0.5);
    *out = cp_axes_finish(&panel, NULL);
    if (kept < d.shown)
        cp_canvas_add_note(*out,
                           "The data do not bear out the grey splits, right of the dashed line.");
    return CP_OK;
}
