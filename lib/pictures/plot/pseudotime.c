/* The lineages of `pseudotime`: their curves on a layout, and features along them. */
#include "base/order.h"
#include "plot/maps.h"
#include "select/feature_list.h"

#include <math.h>
#include <string.h>

enum { STAGES = 10, STEPS = 100, USUAL_FEATURES = 6 };

typedef struct {
    int count;
    const char **column, **end;
    const float **time;
} lineages;

/* The lineages of `pseudotime`, or else a column of that name that the user brought. */
static cp_status get_lineages(cp_block *block, lineages *out)
{
    static const char *lone[] = {"pseudotime"};
    const cp_frame *table = cp_block_find(block, CP_UNS_LINEAGES "/column");
    *out = (lineages){1, lone, NULL, NULL};
    if (table && table->rows > 0) {
        out->count = (int)table->rows;
        CP_TRY(cp_get_text(block, table->name, &out->column));
        CP_TRY(cp_get_text(block, CP_UNS_LINEAGES "/end", &out->end));
    }
    out->time = CP_NEW(block->scratch, const float *, out->count);
    for (int l = 0; l < out->count; l++)
        CP_TRY(cp_get_floats(block, CP_NAME(block, "obs/%s", out->column[l]), &out->time[l]));
    return CP_OK;
}

/* Which of `steps` equal parts of the span holds the time. */
static int step_of(double time, cp_span span, int steps)
{
    const double share = span.high > span.low ? (time - span.low) / (span.high - span.low) : 0;
    return CP_MIN((int)(share * steps), steps - 1);
}

/* The best of each lineage in turn, then the second best, and so on. */
static cp_status take_trends(const cp_plot *plot, cp_words *names)
{
    cp_block *block = plot->block;
    const int top = plot->options->top ? plot->options->top : USUAL_FEATURES;
    const char *modality, **id;
    cp_labels lineage;
    CP_TRY(cp_find_modality(block, NULL, &modality));
    CP_TRY(cp_get_labels(block, CP_UNS_TRENDS "/lineage", &lineage));
    CP_TRY(cp_get_text(block, CP_UNS_TRENDS "/id", &id));
    const cp_members rows =
        cp_group_members(block->scratch, lineage.code, lineage.count, lineage.levels);
    for (int rank = 0; rank < top; rank++)
        for (int32_t l = 0; l < lineage.levels && names->count < top; l++) {
            if (rank >= lineage.size[l])
                continue;
            const char *name =
                CP_NAME(block, "%s:%s", modality, id[rows.item[rows.start[l] + rank]]);
            if (cp_words_find(names, name) < 0)
                cp_words_add(block->scratch, names, name);
        }
    return CP_OK;
}

/* The features with the most variance between the stages of a lineage, as a share of their own. */
static cp_status choose_features(const cp_plot *plot, const float *time, cp_words *names)
{
    cp_block *block = plot->block;
    const char *modality, **id;
    bool *measured;
    CP_TRY(cp_find_modality(block, plot->options->modality, &modality));
    CP_TRY(cp_get_text(block, CP_NAME(block, CP_VAR_ID("%s"), modality), &id));
    CP_TRY(cp_get_measured(block, modality, &measured));
    const int64_t features = cp_block_find(block, CP_NAME(block, "X/%s", modality))->cols;
    cp_feature_list all = {
        .block = block, .item = CP_NEW(block->scratch, cp_feature, features), .capacity = features};
    for (int32_t f = 0; f < features; f++)
        if (measured[f])
            all.item[all.count++] = (cp_feature){modality, id[f], f};

    const cp_span span = cp_span_of(time, block->cells, 1);
    int32_t *stage = CP_NEW(block->scratch, int32_t, block->cells);
    double size[STAGES] = {0};
    for (int64_t i = 0; i < block->cells; i++)
        if ((stage[i] = isfinite(time[i]) ? step_of(time[i], span, STAGES) : -1) >= 0)
            size[stage[i]]++;
    cp_feature_summary summary;
    CP_TRY(cp_summarise_features(&all, stage, STAGES, &summary));
    double *key = CP_NEW(block->scratch, double, all.count);
    for (int64_t f = 0; f < all.count; f++)
        for (int s = 0; s < STAGES; s++)
            if (size[s] > 0 && summary.deviation[f] > 0)
                key[f] -= size[s] * pow((cp_row(&summary.mean, s)[f] - summary.centre[f]) /
                                            summary.deviation[f],
                                        2);
    const int32_t *order = cp_order(block->scratch, key, all.count);
    for (int64_t i = 0;
         i < CP_MIN(plot->options->top ? plot->options->top : USUAL_FEATURES, all.count); i++)
        cp_words_add(block->scratch, names,
                     CP_NAME(block, "%s:%s", modality, all.item[order[i]].label));
    return names->count > 0 ? CP_OK : cp_fail("no feature was measured in every batch");
}

/* The mean of column `d` of the points at STEPS even times, under a Gaussian window whose
 * deviation is `width` of the span. It is NaN where the window holds fewer than three cells. */
static void smooth(const float *time, cp_span span, const cp_dense *points, int d, double width,
                   double mean[STEPS])
{
    double sum[STEPS] = {0}, count[STEPS] = {0};
    for (int64_t i = 0; i < points->rows; i++) {
        const float value = cp_row(points, i)[d];
        if (!isfinite(time[i]) || !isfinite(value))
            continue;
        sum[step_of(time[i], span, STEPS)] += value;
        count[step_of(time[i], span, STEPS)]++;
    }
    for (int i = 0; i < STEPS; i++) {
        double total = 0, mass = 0;
        for (int j = 0; j < STEPS; j++) {
            const double weight = exp(-0.5 * pow((i - j) / (width * STEPS), 2));
            total += weight * sum[j];
            mass += weight * count[j];
        }
        mean[i] = mass >= 3 ? total / mass : NAN;
    }
}

static void draw_trend(const cp_axes *panel, const float *time, const cp_dense *points,
                       cp_span span)
{
    double mean[STEPS];
    cp_point curve[STEPS];
    smooth(time, span, points, 1, 0.05, mean);
    for (int i = 0; i < STEPS; i++)
        curve[i] = (cp_point){span.low + (span.high - span.low) * (i + 0.5) / STEPS, mean[i]};
    cp_axes_curve(panel, curve, STEPS, (cp_paint){.line = CP_WHITE, .width = 2.6});
    cp_axes_curve(panel, curve, STEPS, (cp_paint){.line = CP_INK, .width = 1.3});
}

static cp_canvas *draw_panel(const cp_plot *plot, const float *time, const char *time_title,
                             const cp_variable *variable, const cp_shading *shading)
{
    const cp_dense points =
        cp_pair_values(plot->block->scratch, time, variable->value, plot->block->cells);
    const cp_span span = cp_span_of(time, points.rows, 1);
    const cp_axes panel =
        cp_axes_new(plot->model, 0.7 * plot->options->size, 0.45 * plot->options->size,
                    cp_scale_over(CP_NUMBER_SCALE, time_title, span),
                    cp_scale_over(CP_NUMBER_SCALE, variable->unit ? variable->unit : variable->name,
                                  cp_span_of(variable->value, points.rows, 1)));
    cp_axes_scatter(&panel, &points, shading, NULL, plot->options->dot_size);
    draw_trend(&panel, time, &points, span);
    cp_release(points.value);
    return cp_axes_finish(&panel, variable->name);
}

cp_status cp_plot_pseudotime(const cp_plot *plot, cp_canvas **out)
{
    cp_block *block = plot->block;
    const cp_plot_options *options = plot->options;
    lineages paths;
    CP_TRY(get_lineages(block, &paths));
    cp_words names = options->names;
    if (names.count == 0 && !options->modality && cp_block_find(block, CP_UNS_TRENDS "/id"))
        CP_TRY(take_trends(plot, &names));
    if (names.count == 0)
        CP_TRY(choose_features(plot, paths.time[0], &names));
    const int64_t panels = names.count * paths.count;
    if (panels > CP_MOST_PANELS)
        return cp_fail("%lld features on %d lineages are too many panels: the limit is %d",
                       (long long)names.count, paths.count, CP_MOST_PANELS);
    cp_variable *variable, by;
    CP_TRY(cp_get_variables(plot, &names, true, &variable));
    const char *column = options->by;
    if (!column)
        CP_TRY(cp_find_lineage_column(block, &column));
    CP_TRY(cp_get_grouping(plot, column, &by));

    const cp_shading shading = cp_shade(block->scratch, &by, block->cells);
    cp_canvas **part = CP_NEW(block->scratch, cp_canvas *, panels);
    for (int64_t p = 0; p < panels; p++) {
        const int l = (int)(p % paths.count);
        const char *title =
            paths.count > 1 ? CP_NAME(block, "pseudotime towards %s", paths.end[l]) : "pseudotime";
        part[p] = draw_panel(plot, paths.time[l], title, &variable[p / paths.count], &shading);
    }
    /* A few lineages have a column each. */
    const int columns = paths.count > 1 && paths.count <= 6 ? paths.count : 0;
    *out = cp_canvas_grid(part, (int)panels, options->columns ? options->columns : columns);
    cp_canvas_add_right(*out, cp_shading_legend(plot->model, &shading, (*out)->box.bottom));
    return CP_OK;
}

/* Where a lineage's cells lie in the layout, at each time. A wider window would cut corners. */
static cp_dense trace_lineage(cp_arena *arena, const float *time, const cp_dense *layout)
{
    const cp_span span = cp_span_of(time, layout->rows, 1);
    double mean[2][STEPS];
    for (int d = 0; d < 2; d++)
        smooth(time, span, layout, d, 0.025, mean[d]);
    cp_dense path = cp_dense_new(arena, STEPS, 2);
    path.rows = 0;
    for (int i = 0; i < STEPS; i++)
        if (isfinite(mean[0][i] + mean[1][i])) {
            float *point = cp_row(&path, path.rows++);
            point[0] = (float)mean[0][i];
            point[1] = (float)mean[1][i];
        }
    return path;
}

cp_status cp_plot_lineages(const cp_plot *plot, cp_canvas **out)
{
    cp_block *block = plot->block;
    lineages paths;
    cp_dense points;
    cp_map_style style;
    CP_TRY(get_lineages(block, &paths));
    CP_TRY(cp_get_map(plot, &points, &style));
    cp_arrow *arrow = CP_NEW(block->scratch, cp_arrow, paths.count);
    for (int l = 0; l < paths.count; l++)
        arrow[l] = (cp_arrow){
            trace_lineage(block->scratch, paths.time[l], &points),
            paths.end && !plot->options->no_labels ? CP_NAME(block, "to %s", paths.end[l]) : NULL};
    style.arrow = arrow;
    style.arrows = paths.count;

    /* The mean over the lineages is in the column that theirs are named after. */
    cp_plot_options options = *plot->options;
    cp_plot coloured = *plot;
    const char *first = paths.column[0], *ending = strrchr(first, '_');
    const char *overall = ending ? CP_NAME(block, "%.*s", (int)(ending - first), first) : first;
    if (!options.by && options.names.count == 0) {
        options.names = (cp_words){
            cp_block_find(block, CP_NAME(block, "obs/%s", overall)) ? &overall : &first, 1, 0};
        CP_TRY(cp_find_lineage_column(block, &options.by));
    }
    coloured.options = &options;
    return cp_draw_maps(&coloured, &points, style, out);
}
