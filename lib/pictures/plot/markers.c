/* The dot plot and the heatmap of features in groups of cells. */
#include "base/log.h"
#include "base/order.h"
#include "draw/grid.h"
#include "graph/sets.h"
#include "plot/variables.h"
#include "select/feature_list.h"

#include <math.h>

enum { MOST_FEATURES = 1000, USUAL_FEATURES = 40 };

static cp_status add_named(const cp_plot *plot, cp_feature_list *list)
{
    const cp_words *names = &plot->options->names;
    cp_arena *arena = plot->block->scratch;
    cp_words absent = {0};
    int64_t place;
    for (int64_t i = 0; i < names->count && list->count <= MOST_FEATURES; i++)
        if (cp_add_feature(list, names->item[i], plot->options->modality, &place) != CP_OK)
            cp_words_add(arena, &absent, names->item[i]);
    if (list->count == 0)
        return CP_FAILED;
    if (absent.count > 0)
        cp_warn("not in %s, and so left out: %s", cp_block_title(plot->block),
                cp_words_summary(arena, &absent, 10));
    return CP_OK;
}

static cp_status add_markers(const cp_plot *plot, cp_feature_list *list)
{
    cp_labels marked;
    if (!cp_block_find(plot->block, CP_UNS_MARKERS "/cluster"))
        return cp_fail("no markers in %s: run markers first, or name features with --genes",
                       cp_block_title(plot->block));
    CP_TRY(cp_get_labels(plot->block, CP_UNS_MARKERS "/cluster", &marked));
    const int usual = CP_MIN(CP_MAX(USUAL_FEATURES / CP_MAX(marked.levels, 1), 1), 5);
    CP_TRY(cp_add_markers(list, plot->options->top ? plot->options->top : usual,
                          plot->options->modality));
    if (list->count == 0)
        return cp_fail("no marker was found for any group: name features with --genes");
    return CP_OK;
}

static cp_status select_all(const cp_plot *plot, cp_feature_list *features, cp_variable *by)
{
    cp_block *block = plot->block;
    const cp_plot_options *options = plot->options;
    const char *modality, *column = options->by ? options->by : cp_marker_column(block);
    *features = (cp_feature_list){.block = block};
    CP_TRY(cp_get_grouping(plot, cp_grouping_column(block, column), by));
    CP_TRY(cp_find_modality(block, options->modality, &modality));
    CP_TRY(options->names.count ? add_named(plot, features) : add_markers(plot, features));
    if (features->count > MOST_FEATURES)
        return cp_fail("too many features for one plot: the limit is %d", MOST_FEATURES);
    return CP_OK;
}

/* Named features keep their order. Markers go by the group in which their mean is highest, which
 * gives a diagonal under any grouping. Each row of `mean` is a part of a group, in rising order. */
static int32_t *order_features(const cp_plot *plot, const cp_dense *mean, const int32_t *group,
                               const int64_t *size)
{
    cp_arena *arena = plot->block->scratch;
    double *peak = CP_NEW(arena, double, mean->cols);
    for (int64_t f = 0; plot->options->names.count == 0 && f < mean->cols; f++) {
        double best = -INFINITY, sum = 0, cells = 0;
        for (int64_t r = 0; r < mean->rows; r++) {
            sum += size[r] ? (double)size[r] * cp_row(mean, r)[f] : 0;
            cells += (double)size[r];
            if (r + 1 < mean->rows && group[r + 1] == group[r])
                continue;
            if (cells > 0 && sum / cells > best) {
                best = sum / cells;
                peak[f] = group[r];
            }
            sum = cells = 0;
        }
    }
    return cp_order(arena, peak, mean->cols);
}

static cp_axis_scale feature_scale(const cp_plot *plot, const cp_feature_list *features,
                                   const int32_t *order)
{
    const char **label = CP_NEW(plot->block->scratch, const char *, features->count);
    for (int64_t f = 0; f < features->count; f++)
        label[f] = features->item[order[f]].label;
    return cp_scale_of_names(plot->options->names.count ? "feature" : "marker", label,
                             (int)features->count);
}

cp_status cp_plot_dots(const cp_plot *plot, cp_canvas **out)
{
    static const cp_size_key shares = {
        "cells above 0", {{"100%", 1}, {"75%", 0.75f}, {"50%", 0.5f}, {"25%", 0.25f}}};
    cp_arena *arena = plot->block->scratch;
    cp_feature_list features;
    cp_variable by;
    cp_feature_summary summary;
    CP_TRY(select_all(plot, &features, &by));
    const cp_labels *rows = &by.groups;
    int32_t *group = cp_identity(arena, rows->levels);
    if (plot->options->split)
        CP_TRY(cp_subdivide(plot, plot->options->split, &by, &group));
    CP_TRY(cp_summarise_features(&features, rows->code, rows->levels, &summary));

    const int32_t *order = order_features(plot, &summary.mean, group, rows->size);
    const cp_dense scaled = cp_dense_new(arena, rows->levels, features.count),
                   share = cp_dense_new(arena, rows->levels, features.count);
    for (int64_t f = 0; f < features.count; f++) {
        cp_span span = cp_span_of(summary.mean.value + order[f], rows->levels, features.count);
        cp_span_add(&span, 0);
        for (int64_t g = 0; g < rows->levels; g++) {
            const float mean = cp_row(&summary.mean, g)[order[f]];
            cp_row(&scaled, g)[f] =
                span.high > span.low ? (float)((mean - span.low) / (span.high - span.low)) : mean;
            cp_row(&share, g)[f] = cp_row(&summary.share, g)[order[f]];
        }
    }
    const cp_grid grid = {feature_scale(plot, &features, order),
                          cp_scale_of_names(by.name, rows->name, rows->levels),
                          scaled,
                          "scaled mean",
                          cp_choose_scale(plot->look, scaled.value, scaled.rows * scaled.cols,
                                          (cp_colour_scale){&CP_GLOW, {0, 1}}),
                          plot->options->split ? group : NULL};
    *out = cp_draw_dot_grid(plot->model, &grid, &share, &shares);
    return CP_OK;
}

cp_status cp_plot_heatmap(const cp_plot *plot, cp_canvas **out)
{
    cp_arena *arena = plot->block->scratch;
    cp_feature_list features;
    cp_variable by;
    CP_TRY(select_all(plot, &features, &by));
    const cp_labels *groups = &by.groups;

    /* A group's cells are dealt, in their order, into strips. One with fewer cells than strips
     * has a cell in each of the first, and these are widened. */
    const int strips = CP_MIN(CP_MAX(320 / groups->levels, 8), 40), all = groups->levels * strips;
    int32_t *strip = CP_NEW(arena, int32_t, groups->count), *owner = CP_NEW(arena, int32_t, all);
    int64_t *seen = CP_NEW(arena, int64_t, groups->levels), *size = CP_NEW(arena, int64_t, all);
    for (int s = 0; s < all; s++)
        owner[s] = s / strips;
    for (int64_t i = 0; i < groups->count; i++) {
        const int32_t g = groups->code[i];
        strip[i] =
            g < 0 ? -1
                  : g * strips + (int32_t)(seen[g]++ * strips / CP_MAX(groups->size[g], strips));
        if (g >= 0)
            size[strip[i]]++;
    }
    cp_feature_summary summary;
    CP_TRY(cp_summarise_features(&features, strip, all, &summary));

    const int32_t *order = order_features(plot, &summary.mean, owner, size);
    const cp_dense z = cp_dense_new(arena, features.count, all);
    for (int64_t s = 0; s < all; s++) {
        const int64_t g = owner[s], filled = CP_MIN(groups->size[g], strips);
        const float *mean = cp_row(&summary.mean, g * strips + s % strips * filled / strips);
        for (int64_t row = 0; row < z.rows; row++) {
            const int32_t f = order[row];
            if (summary.deviation[f] > 0)
                cp_row(&z, row)[s] = (float)((mean[f] - summary.centre[f]) / summary.deviation[f]);
        }
    }
    const cp_grid grid = {cp_scale_of_names(by.name, groups->name, groups->levels),
                          feature_scale(plot, &features, order),
                          z,
                          "z-score",
                          cp_choose_scale(plot->look, z.value, z.rows * z.cols,
                                          (cp_colour_scale){&CP_DIVERGING, {-2.5, 2.5}}),
                          NULL};
    *out = cp_draw_heatmap(plot->model, &grid, strips);
    return CP_OK;
}
