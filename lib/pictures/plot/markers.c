/* The dot plot and the heatmap of features in groups of cells. */
#include "draw/grid.h"
#include "plot/plot.h"
#include "plot/variables.h"
#include "select/feature_list.h"

enum { MOST_FEATURES = 1000, USUAL_FEATURES = 40 };

typedef struct {
    cp_feature_list features;
    cp_variable by;
    cp_axis_scale feature_scale, group_scale;
} selection;

static cp_status select_features(const cp_plot *plot, int groups, cp_feature_list *list)
{
    const cp_plot_options *options = plot->options;
    const char *modality;
    int64_t place;
    CP_TRY(cp_find_modality(plot->block, options->modality, &modality));
    for (int64_t i = 0; i < options->names.count && i <= MOST_FEATURES; i++)
        CP_TRY(cp_add_feature(list, options->names.item[i], options->modality, &place));
    if (options->names.count == 0) {
        if (!cp_block_find(plot->block, CP_UNS_MARKERS "/cluster"))
            return cp_fail("no markers in %s: run markers first, or name features with --genes",
                           cp_block_title(plot->block));
        const int usual = CP_MIN(CP_MAX(USUAL_FEATURES / groups, 1), 5);
        CP_TRY(cp_add_markers(list, options->top ? options->top : usual, options->modality));
    }
    if (list->count == 0)
        return cp_fail("no marker was found for any group: name features with --genes");
    if (list->count > MOST_FEATURES)
        return cp_fail("too many features for one plot: the limit is %d", MOST_FEATURES);
    return CP_OK;
}

static cp_status select_all(const cp_plot *plot, selection *out)
{
    cp_block *block = plot->block;
    const char *by = plot->options->by ? plot->options->by : cp_marker_column(block);
    *out = (selection){.features = {.block = block}};
    CP_TRY(cp_get_grouping(block, cp_grouping_column(block, by), &out->by));
    CP_TRY(select_features(plot, out->by.groups.levels, &out->features));
    const char **label = CP_NEW(block->scratch, const char *, out->features.count);
    for (int64_t f = 0; f < out->features.count; f++)
        label[f] = out->features.item[f].label;
    out->feature_scale = cp_scale_of_names(plot->options->names.count ? "feature" : "marker", label,
                                           (int)out->features.count);
    out->group_scale = cp_scale_of_names(out->by.name, out->by.groups.name, out->by.groups.levels);
    return CP_OK;
}

cp_status cp_plot_dots(const cp_plot *plot, cp_canvas **out)
{
    selection chosen;
    cp_feature_summary summary;
    CP_TRY(select_all(plot, &chosen));
    const cp_labels *groups = &chosen.by.groups;
    CP_TRY(cp_summarise_features(&chosen.features, groups->code, groups->levels, &summary));
    for (int64_t f = 0; f < summary.mean.cols; f++) {
        cp_span span = cp_span_of(summary.mean.value + f, summary.mean.rows, summary.mean.cols);
        cp_span_add(&span, 0);
        for (int64_t g = 0; span.high > span.low && g < summary.mean.rows; g++) {
            float *mean = &cp_row(&summary.mean, g)[f];
            *mean = (float)((*mean - span.low) / (span.high - span.low));
        }
    }
    const cp_grid grid = {
        chosen.feature_scale, chosen.group_scale, summary.mean, "scaled mean", CP_GLOW, {0, 1}};
    *out = cp_draw_dot_grid(plot->model, &grid, &summary.share, "cells above 0");
    return CP_OK;
}

cp_status cp_plot_heatmap(const cp_plot *plot, cp_canvas **out)
{
    cp_arena *arena = plot->block->scratch;
    selection chosen;
    CP_TRY(select_all(plot, &chosen));
    const cp_labels *groups = &chosen.by.groups;

    /* A group's cells are dealt, in their order, into strips. One with fewer cells than strips
     * has a cell in each of the first, and these are widened. */
    const int strips = CP_MIN(CP_MAX(320 / groups->levels, 8), 40);
    int32_t *strip = CP_NEW(arena, int32_t, groups->count);
    int64_t *seen = CP_NEW(arena, int64_t, groups->levels);
    for (int64_t i = 0; i < groups->count; i++) {
        const int32_t g = groups->code[i];
        strip[i] =
            g < 0 ? -1
                  : g * strips + (int32_t)(seen[g]++ * strips / CP_MAX(groups->size[g], strips));
    }
    cp_feature_summary summary;
    CP_TRY(cp_summarise_features(&chosen.features, strip, groups->levels * strips, &summary));

    const cp_dense z = cp_dense_new(arena, summary.mean.cols, summary.mean.rows);
    for (int64_t s = 0; s < z.cols; s++) {
        const int64_t g = s / strips, filled = CP_MIN(groups->size[g], strips);
        const float *mean = cp_row(&summary.mean, g * strips + s % strips * filled / strips);
        for (int64_t f = 0; f < z.rows; f++)
            if (summary.deviation[f] > 0)
                cp_row(&z, f)[s] = (float)((mean[f] - summary.centre[f]) / summary.deviation[f]);
    }
    const cp_grid grid = {chosen.group_scale, chosen.feature_scale, z,
                          "z-score",          CP_DIVERGING,         {-2.5, 2.5}};
    *out = cp_draw_heatmap(plot->model, &grid, strips);
    return CP_OK;
}
