/* Where the variance lies: among the features, and among the components. */
#include "draw/lines.h"
#include "plot/plot.h"
#include "plot/variables.h"

#include <math.h>

/* The variable features as a group, and the best `top` of them as tags. */
static cp_status get_chosen(cp_block *block, const char *modality, const cp_dense *points, int top,
                            cp_variable *chosen, cp_tag *tags, int *tagged)
{
    const char **name;
    bool *variable;
    const float *rank;
    CP_TRY(cp_get_text(block, CP_NAME(block, CP_VAR_NAME("%s"), modality), &name));
    CP_TRY(cp_get_flags(block, CP_NAME(block, CP_VAR_VARIABLE("%s"), modality), &variable));
    CP_TRY(cp_get_floats(block, CP_NAME(block, CP_VAR_RANK("%s"), modality), &rank));
    const double first = cp_span_of(rank, points->rows, 1).low;
    for (int64_t f = 0; f < points->rows; f++) {
        const float *point = cp_row(points, f);
        if (variable[f] && rank[f] - first < top && *tagged < top && isfinite(point[0] + point[1]))
            tags[(*tagged)++] = (cp_tag){name[f], {point[0], point[1]}, 2};
    }
    *chosen = cp_highlight(block->scratch, variable, points->rows, "variable");
    chosen->name = "features";
    chosen->rest = "other";
    return CP_OK;
}

cp_status cp_plot_variance(const cp_plot *plot, cp_canvas **out)
{
    cp_block *block = plot->block;
    const cp_plot_options *options = plot->options;
    const char *modality;
    CP_TRY(cp_find_modality(block, options->modality, &modality));
    const cp_frame *scores =
        cp_block_find(block, CP_NAME(block, CP_VAR_VARIABILITY("%s"), modality));
    if (!scores)
        return cp_fail("no variability of features in %s: run hvg just before plot",
                       cp_block_title(block));
    const float *mean, *score;
    CP_TRY(cp_get_floats(block, CP_NAME(block, CP_VAR_MEAN("%s"), modality), &mean));
    CP_TRY(cp_get_floats(block, scores->name, &score));
    const bool log = cp_span_of(mean, scores->rows, 1).low >= 0;
    const cp_dense points = cp_dense_new(block->scratch, scores->rows, 2);
    for (int64_t f = 0; f < points.rows; f++) {
        cp_row(&points, f)[0] = log ? log10f(mean[f]) : mean[f];
        cp_row(&points, f)[1] = score[f];
    }

    const int top = options->no_labels ? 0 : options->top ? options->top : 10;
    cp_tag *tags = CP_NEW(block->scratch, cp_tag, top);
    cp_variable chosen;
    int tagged = 0;
    CP_TRY(get_chosen(block, modality, &points, top, &chosen, tags, &tagged));
    const cp_axes panel = cp_axes_new(
        plot->model, options->size, 0.8 * options->size,
        cp_scale_over(log ? CP_LOG_AXIS : CP_NUMBER_SCALE, "mean",
                      cp_span_of(points.value, points.rows, 2)),
        cp_scale_over(CP_NUMBER_SCALE, "variability", cp_span_of(score, points.rows, 1)));
    const cp_shading shading = cp_shade(block->scratch, &chosen, points.rows);
    cp_axes_scatter(&panel, &points, &shading, NULL,
                    options->dot_size > 0 ? options->dot_size : 0.9);
    cp_axes_tags(&panel, tags, tagged);
    *out = cp_axes_finish(&panel, NULL);
    cp_canvas_add_right(*out, cp_shading_legend(plot->model, &shading, panel.height));
    return CP_OK;
}

/* A column of shares, as percentages. */
static cp_status draw_by_component(const cp_plot *plot, const char *table, const char *column,
                                   const char *title, cp_canvas **out)
{
    cp_block *block = plot->block;
    const char *name = CP_NAME(block, "uns/%s/%s", table, column);
    double *component, *value;
    CP_TRY(cp_get_doubles(block, CP_NAME(block, "uns/%s/component", table), &component));
    CP_TRY(cp_get_doubles(block, name, &value));
    const cp_line_chart lines = {component,   value, cp_block_find(block, name)->rows,
                                 "component", title, .from_zero = true};
    for (int64_t i = 0; i < lines.count; i++)
        value[i] *= 100;
    *out = cp_draw_lines(plot->model, &lines, plot->options->size);
    return CP_OK;
}

cp_status cp_plot_scree(const cp_plot *plot, cp_canvas **out)
{
    const cp_block *block = plot->block;
    const bool corrected = !cp_block_find(block, CP_UNS_PCA "/component");
    if (corrected && !cp_block_find(block, CP_UNS_CORRECTION "/component"))
        return cp_fail("no principal components in %s: run pca first", cp_block_title(block));
    const char *table = corrected ? "correction" : "pca";
    cp_canvas *part[2];
    CP_TRY(draw_by_component(plot, table, "variance_ratio", "variance explained (%)", &part[0]));
    if (corrected)
        CP_TRY(
            draw_by_component(plot, table, "technical_ratio", "technical variation (%)", &part[1]));
    *out = cp_canvas_grid(part, 1 + corrected, plot->options->columns);
    return CP_OK;
}
