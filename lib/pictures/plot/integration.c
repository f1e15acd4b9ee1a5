#include "plot/integration.h"

#include "graph/fuzzy.h"
#include "graph/umap.h"
#include "plot/maps.h"

#include <string.h>

enum { NEIGHBOURS = 14, EPOCHS = 200 };

cp_status cp_get_before_after(const cp_plot *plot, cp_before_after *out)
{
    cp_block *block = plot->block;
    if (!cp_block_find(block, CP_OBSM_X_UNCORRECTED))
        return cp_fail("no correction in %s: run eigcorrect first", cp_block_title(block));
    *out = (cp_before_after){.frame = {CP_OBSM_X_UNCORRECTED}};
    const char *wanted_after = plot->options->embedding;
    if (!wanted_after && cp_block_find(block, CP_OBSM_X_ALIGN))
        wanted_after = "align";
    else if (!wanted_after && cp_block_find(block, CP_OBSM_X_EIGCORRECT))
        wanted_after = "eigcorrect";
    CP_TRY(cp_find_embedding(block, wanted_after, &out->frame[CP_AFTER]));

    /* Selection sampling: each cell is taken with the chance that fills the remaining places. */
    const int64_t wanted = CP_MIN(plot->options->sample, block->cells);
    cp_random random = cp_random_seed((uint64_t)plot->options->seed, "sample");
    out->cell = CP_NEW(block->scratch, int32_t, wanted);
    for (int32_t i = 0; out->count < wanted; i++)
        if (cp_random_below(&random, block->cells - i) < wanted - out->count)
            out->cell[out->count++] = i;

    for (int side = CP_BEFORE; side <= CP_AFTER; side++) {
        cp_dense all;
        CP_TRY(cp_get_embedding(block, out->frame[side] + strlen("obsm/"), &all));
        out->points[side] = cp_dense_take(block->scratch, &all, out->cell, out->count);
        out->near[side] = cp_knn(block->scratch, &out->points[side], NEIGHBOURS, CP_SEARCH_AUTO);
        cp_release(all.value);
    }
    return CP_OK;
}

/* A layout that the block has of the embedding, or else a new one. */
static cp_status get_layout(const cp_plot *plot, const cp_before_after *cells, int side,
                            cp_dense *out)
{
    cp_block *block = plot->block;
    for (int64_t f = block->frames - 1; f >= 0; f--) {
        const cp_frame *frame = block->frame[f];
        if (cp_frame_has_role(frame, CP_ROLE_LAYOUT) && frame->cols == 2 &&
            cp_words_find(&frame->from, cells->frame[side]) >= 0) {
            cp_dense all;
            CP_TRY(cp_get_dense(block, frame->name, &all));
            *out = cp_dense_take(block->scratch, &all, cells->cell, cells->count);
            return CP_OK;
        }
    }
    cp_umap_options options = CP_UMAP_DEFAULTS;
    options.epochs = EPOCHS;
    const cp_random random = cp_random_seed((uint64_t)plot->options->seed, "layout");
    const cp_sparse graph = cp_fuzzy_graph(block->scratch, &cells->near[side]);
    CP_TRY(cp_umap_begin(block->scratch, &cells->points[side], &graph, &options,
                         cp_random_fork(&random, 0), out));
    cp_umap_descend(block->scratch, &graph, &options, cp_random_fork(&random, 1), out);
    return CP_OK;
}

/* Every group stays, sampled or not, with its size, so that it looks as in other plots. */
static cp_variable sample_of(cp_arena *arena, const cp_variable *whole,
                             const cp_before_after *cells)
{
    cp_variable part = *whole;
    float *value = CP_NEW(arena, float, cells->count);
    part.value = whole->value ? value : NULL;
    part.groups.code = CP_NEW(arena, int32_t, cells->count);
    for (int64_t i = 0; i < cells->count; i++)
        if (whole->value)
            value[i] = whole->value[cells->cell[i]];
        else
            part.groups.code[i] = whole->groups.code[cells->cell[i]];
    return part;
}

static cp_canvas *draw_pair(const cp_plot *plot, const cp_dense layout[2],
                            const cp_variable *colour)
{
    static const char *const titles[] = {"Before", "After"};
    cp_map_style style = cp_map_style_of(plot, "umap");
    cp_canvas *map[2];
    for (int side = CP_BEFORE; side <= CP_AFTER; side++) {
        style.title = colour->unit ? CP_NAME(plot->block, "%s: %s", titles[side], colour->name)
                                   : titles[side];
        style.tagged = cp_wants_tags(plot, colour);
        style.no_legend = side == CP_BEFORE;
        map[side] = cp_draw_map(plot->model, &layout[side], colour, &style);
    }
    return cp_canvas_grid(map, 2, 2);
}

/* A row of maps by batch, then one for each of the colours that the options name. */
static cp_status draw_rows(const cp_plot *plot, const cp_before_after *cells, cp_canvas **out)
{
    cp_block *block = plot->block;
    cp_variable batches, *colour;
    int colours;
    cp_dense layout[2];
    CP_TRY(cp_get_grouping(plot, "batch", &batches));
    CP_TRY(cp_get_colours(plot, &colours, &colour));
    for (int side = CP_BEFORE; side <= CP_AFTER; side++)
        CP_TRY(get_layout(plot, cells, side, &layout[side]));

    cp_canvas **row = CP_NEW(block->scratch, cp_canvas *, colours + 1);
    int rows = 0;
    for (int i = -1; i < colours; i++) {
        const cp_variable shown = sample_of(block->scratch, i < 0 ? &batches : &colour[i], cells);
        if (i < 0 || strcmp(shown.name, "batch") != 0)
            row[rows++] = draw_pair(plot, layout, &shown);
    }
    *out = cp_canvas_grid(row, rows, plot->options->columns ? plot->options->columns : 1);
    if (cells->count < block->cells)
        cp_canvas_add_note(*out, CP_NAME(block, "A random %s of %s.",
                                         cp_grouped(block->scratch, (double)cells->count, 0),
                                         cp_counted(block->scratch, block->cells, "cell")));
    return CP_OK;
}

cp_status cp_plot_integration(const cp_plot *plot, cp_canvas **out)
{
    cp_before_after cells;
    if (plot->sample)
        return draw_rows(plot, plot->sample, out);
    CP_TRY(cp_get_before_after(plot, &cells));
    return draw_rows(plot, &cells, out);
}
