#include "plot/kinds.h"

#include "plot/variables.h"
#include "stream/merge.h"

#include <string.h>

const cp_plot_kind cp_plot_kinds[] = {
    {"embedding", cp_plot_embedding, CP_ON_LAYOUT, false, "color by split embedding"},
    {"umap", cp_plot_umap, CP_ON_LAYOUT, false, "color by split"},
    {"integration", cp_plot_integration, CP_ON_RESULT, false, "color by embedding"},
    {"dotplot", cp_plot_dots, CP_ON_GROUPS, true, "color by split"},
    {"heatmap", cp_plot_heatmap, CP_ON_GROUPS, true, "color by"},
    {"violin", cp_plot_violins, CP_ON_GROUPS, false, "color by split"},
    {"composition", cp_plot_composition, CP_ON_GROUPS, false, "by split"},
    {"scatter", cp_plot_scatter, CP_ON_GROUPS, true, "color by split x-axis y-axis"},
    {"tree", cp_plot_tree, CP_ON_RESULT, false, "by"},
    {"knee", cp_plot_knee, CP_ON_BATCHES, false, ""},
    {"hashtags", cp_plot_hashtags, CP_ON_BATCHES, true, ""},
    {"qc", cp_plot_quality, CP_ON_BATCHES, false, ""},
    {"volcano", cp_plot_volcano, CP_ON_RESULT, false, "color contrast"},
    {"shares", cp_plot_shares, CP_ON_GROUPS, false, "by split contrast"},
    {"enrichment", cp_plot_enrichment, CP_ON_RESULT, false, "contrast"},
    {"matches", cp_plot_matches, CP_ON_MATCHES, false, ""},
    {"variance", cp_plot_variance, CP_ON_RESULT, false, ""},
    {"scree", cp_plot_scree, CP_ON_RESULT, false, ""},
    {"vague", cp_plot_vague, CP_ON_RESULT, false, "embedding"},
    {"trace", cp_plot_trace, CP_ON_RESULT, false, ""},
    {"selection", cp_plot_selection, CP_ON_RESULT, false, ""},
    {"pseudotime", cp_plot_pseudotime, CP_ON_RESULT, true, "color by"},
    {"lineages", cp_plot_lineages, CP_ON_RESULT, false, "color by split embedding"},
    {0},
};

const cp_plot_kind *cp_find_plot_kind(const char *name)
{
    for (const cp_plot_kind *kind = cp_plot_kinds; kind->name; kind++)
        if (!strcmp(kind->name, name))
            return kind;
    return NULL;
}

cp_status cp_plot_needs(const cp_plot *plot, const char *frame, const char *what, const char *stage)
{
    if (cp_block_find(plot->block, frame))
        return CP_OK;
    return cp_fail("no %s in %s: run %s first", what, cp_block_title(plot->block), stage);
}

/* Whether the blocks' frames of this name are parts of one result. */
static bool is_shared(cp_block *const *blocks, int64_t count, const char *name)
{
    const cp_frame *first = cp_block_find(blocks[0], name);
    for (int64_t b = 1; first && b < count; b++) {
        const cp_frame *other = cp_block_find(blocks[b], name);
        if (!other || other->origin != first->origin)
            return false;
    }
    return first;
}

static bool can_share(const cp_plot_kind *kind, const cp_plot_options *options,
                      cp_block *const *blocks, int64_t count)
{
    const char *name;
    if (kind->basis == CP_ON_LAYOUT)
        return cp_find_layout(blocks[0], options->embedding, &name) == CP_OK &&
               is_shared(blocks, count, name);
    if (kind->basis != CP_ON_GROUPS)
        return kind->basis == CP_ON_BATCHES;
    /* With nothing named, violins show the quality of each batch. */
    if (kind->draw == cp_plot_violins && !options->by && !options->names.count)
        return true;
    name = CP_NAME(blocks[0], "obs/%s", cp_grouping_column(blocks[0], options->by));
    const cp_frame *groups = cp_block_find(blocks[0], name);
    return !groups || !cp_frame_has_role(groups, CP_ROLE_CLUSTERS) ||
           is_shared(blocks, count, name);
}

cp_status cp_plot_stream(const cp_plot_kind *kind, const cp_plot *plot, cp_block *const *blocks,
                         int64_t count, cp_canvas **out)
{
    cp_arena *arena = plot->model->arena;
    cp_plot part = *plot;
    cp_look_set_blocks(plot->look, blocks, count);
    if (kind->basis == CP_ON_MATCHES && cp_block_find(plot->block, CP_UNS_CLUSTERS "/batch"))
        return kind->draw(plot, out);
    if (count == 0)
        return cp_fail("the stream holds no cells");
    if (count == 1 || can_share(kind, plot->options, blocks, count)) {
        CP_TRY(cp_merge_blocks(arena, blocks, count, &part.block));
        return kind->draw(&part, out);
    }
    if (count > CP_MOST_GROUPS)
        return cp_fail(
            "this plot has a part for each batch, and %lld are too many: the limit is %d",
            (long long)count, CP_MOST_GROUPS);
    cp_canvas **figures = CP_NEW(arena, cp_canvas *, count);
    for (int64_t b = 0; b < count; b++) {
        part.block = blocks[b];
        CP_TRY(kind->draw(&part, &figures[b]));
        cp_canvas_add_title(figures[b], blocks[b]->name);
        cp_block_forget(blocks[b]);
    }
    *out = cp_canvas_grid(figures, (int)count, 0);
    return CP_OK;
}
