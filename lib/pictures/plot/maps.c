#include "plot/maps.h"

#include "base/log.h"

#include <string.h>

cp_status cp_find_layout(const cp_block *block, const char *wanted, const char **frame)
{
    const cp_frame *layout = wanted ? NULL : cp_block_newest(block, "obsm/*", CP_ROLE_LAYOUT);
    const cp_frame *umap = cp_block_find(block, CP_OBSM_X_UMAP);
    if (!layout)
        return cp_find_embedding(block, wanted, frame);
    *frame = umap && !umap->user_supplied ? umap->name : layout->name;
    return CP_OK;
}

cp_map_style cp_map_style_of(const cp_plot *plot, const char *layout)
{
    static const char *const titles[][2] = {{"umap", "UMAP"}, {"pca", "PC"}, {"tsne", "t-SNE"}};
    const cp_plot_options *options = plot->options;
    for (int i = 0; i < CP_LENGTH(titles); i++)
        if (!strcmp(layout, titles[i][0]))
            layout = titles[i][1];
    return (cp_map_style){.x_title = CP_NAME(plot->block, "%s 1", layout),
                          .y_title = CP_NAME(plot->block, "%s 2", layout),
                          .side = options->size,
                          .radius = options->dot_size,
                          .columns = options->columns};
}

cp_status cp_get_map(const cp_plot *plot, cp_dense *points, cp_map_style *style)
{
    cp_block *block = plot->block;
    const char *frame;
    cp_dense all;
    CP_TRY(cp_find_layout(block, plot->options->embedding, &frame));
    CP_TRY(cp_get_dense(block, frame, &all));
    const char *name = frame + strlen("obsm/");
    name += cp_starts_with(name, "X_") ? strlen("X_") : 0;
    if (!plot->options->embedding &&
        !cp_frame_has_role(cp_block_find(block, frame), CP_ROLE_LAYOUT))
        cp_note("%s: showing two dimensions of %s; run umap for a layout", block->name, name);

    *points = cp_dense_new(block->scratch, all.rows, 2);
    for (int64_t i = 0; i < all.rows; i++)
        for (int64_t d = 0; d < CP_MIN(all.cols, 2); d++)
            cp_row(points, i)[d] = cp_row(&all, i)[d];
    cp_release(all.value);
    *style = cp_map_style_of(plot, name);
    return CP_OK;
}

/* Batches and conditions are meant to overlap, so no one place stands for them. */
bool cp_wants_tags(const cp_plot *plot, const cp_variable *variable)
{
    return !plot->options->no_labels && !variable->value && variable->groups.levels > 2 &&
           strcmp(variable->name, "batch") != 0;
}

cp_status cp_get_colours(const cp_plot *plot, int *count, cp_variable **out)
{
    cp_block *block = plot->block;
    const cp_plot_options *options = plot->options;
    const int named = (int)options->names.count;
    CP_TRY(cp_get_variables(plot, &options->names, false, out));
    *count = named + (options->by || named == 0);
    if (*count == named)
        return CP_OK;
    *out = cp_resize(block->scratch, *out, *count, sizeof **out);
    return cp_get_grouping(plot, cp_grouping_column(block, options->by), &(*out)[named]);
}

cp_status cp_draw_maps(const cp_plot *plot, const cp_dense *points, cp_map_style style,
                       cp_canvas **out)
{
    const cp_plot_options *options = plot->options;
    cp_variable *colour, split;
    int count;
    CP_TRY(cp_get_colours(plot, &count, &colour));
    if (options->split) {
        CP_TRY(cp_get_grouping(plot, options->split, &split));
        style.split = &split.groups;
    }
    cp_canvas **map = CP_NEW(plot->block->scratch, cp_canvas *, count);
    for (int i = 0; i < count; i++) {
        style.title = colour[i].unit ? colour[i].name : NULL;
        style.tagged = !style.ticks && !style.arrows && cp_wants_tags(plot, &colour[i]);
        map[i] = cp_draw_map(plot->model, points, &colour[i], &style);
    }
    *out = cp_canvas_grid(map, count, options->split ? 1 : options->columns);
    return CP_OK;
}

cp_status cp_plot_embedding(const cp_plot *plot, cp_canvas **out)
{
    cp_dense points;
    cp_map_style style;
    CP_TRY(cp_get_map(plot, &points, &style));
    return cp_draw_maps(plot, &points, style, out);
}

cp_status cp_plot_umap(const cp_plot *plot, cp_canvas **out)
{
    cp_plot_options options = *plot->options;
    cp_plot umap = *plot;
    options.embedding = "umap";
    umap.options = &options;
    return cp_plot_embedding(&umap, out);
}

cp_dense cp_pair_values(cp_arena *arena, const float *x, const float *y, int64_t count)
{
    const cp_dense points = cp_dense_new(arena, count, 2);
    for (int64_t i = 0; i < count; i++) {
        cp_row(&points, i)[0] = x[i];
        cp_row(&points, i)[1] = y[i];
    }
    return points;
}

static const char *axis_title(cp_block *block, const cp_variable *variable)
{
    return variable->unit ? CP_NAME(block, "%s, %s", variable->name, variable->unit)
                          : variable->name;
}

cp_status cp_plot_scatter(const cp_plot *plot, cp_canvas **out)
{
    cp_block *block = plot->block;
    const char *names[] = {plot->options->x, plot->options->y};
    cp_variable *axis;
    CP_TRY(cp_get_variables(plot, &(cp_words){names, 2, 0}, true, &axis));
    const cp_dense points =
        cp_pair_values(block->scratch, axis[0].value, axis[1].value, block->cells);
    cp_map_style style = cp_map_style_of(plot, "");
    style.x_title = axis_title(block, &axis[0]);
    style.y_title = axis_title(block, &axis[1]);
    style.ticks = true;
    return cp_draw_maps(plot, &points, style, out);
}
