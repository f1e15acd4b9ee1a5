/* Features along pseudotime: a panel for each feature and lineage. */
#include "base/order.h"
#include "plot/plot.h"
#include "plot/variables.h"
#include "select/feature_list.h"

#include <math.h>

enum { STAGES = 10, STEPS = 100, MOST_PANELS = 256 };

typedef struct {
    int count;
    const char **column, **end;
} lineages;

/* The lineages of `pseudotime`, or else a column of that name that the user brought. */
static cp_status get_lineages(cp_block *block, lineages *out)
{
    static const char *lone[] = {"pseudotime"};
    const cp_frame *table = cp_block_find(block, CP_UNS_LINEAGES "/column");
    *out = (lineages){1, lone, NULL};
    if (!table || table->rows == 0)
        return CP_OK;
    out->count = (int)table->rows;
    CP_TRY(cp_get_text(block, table->name, &out->column));
    return cp_get_text(block, CP_UNS_LINEAGES "/end", &out->end);
}

/* Which of `steps` equal parts of the span holds the time. */
static int step_of(double time, cp_span span, int steps)
{
    const double share = span.high > span.low ? (time - span.low) / (span.high - span.low) : 0;
    return CP_MIN((int)(share * steps), steps - 1);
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
    for (int64_t i = 0; i < CP_MIN(plot->options->top ? plot->options->top : 6, all.count); i++)
        cp_words_add(block->scratch, names,
                     CP_NAME(block, "%s:%s", modality, all.item[order[i]].label));
    return names->count > 0 ? CP_OK : cp_fail("no feature was measured in every batch");
}

/* The mean value around each time, under a Gaussian window a twentieth of the span wide. There
 * is a gap where the window holds fewer than three cells. */
static void draw_trend(const cp_axes *panel, const cp_dense *points, cp_span span)
{
    double sum[STEPS] = {0}, count[STEPS] = {0};
    for (int64_t i = 0; i < points->rows; i++) {
        const float *point = cp_row(points, i);
        if (!isfinite(point[0]) || !isfinite(point[1]))
            continue;
        sum[step_of(point[0], span, STEPS)] += point[1];
        count[step_of(point[0], span, STEPS)]++;
    }
    cp_point curve[STEPS];
    for (int i = 0; i < STEPS; i++) {
        double total = 0, mass = 0;
        for (int j = 0; j < STEPS; j++) {
            const double weight = exp(-0.5 * pow((i - j) / (0.05 * STEPS), 2));
            total += weight * sum[j];
            mass += weight * count[j];
        }
        curve[i] = (cp_point){span.low + (span.high - span.low) * (i + 0.5) / STEPS,
                              mass >= 3 ? total / mass : NAN};
    }
    cp_axes_curve(panel, curve, STEPS, (cp_paint){.line = CP_WHITE, .width = 2.6});
    cp_axes_curve(panel, curve, STEPS, (cp_paint){.line = CP_INK, .width = 1.3});
}

static cp_canvas *draw_panel(const cp_plot *plot, const float *time, const char *time_title,
                             const cp_variable *variable, const cp_shading *shading)
{
    const cp_dense points = cp_dense_new(plot->block->scratch, plot->block->cells, 2);
    for (int64_t i = 0; i < points.rows; i++) {
        cp_row(&points, i)[0] = time[i];
        cp_row(&points, i)[1] = variable->value[i];
    }
    const cp_span span = cp_span_of(time, points.rows, 1);
    const cp_axes panel =
        cp_axes_new(plot->model, 0.7 * plot->options->size, 0.45 * plot->options->size,
                    cp_scale_over(CP_NUMBER_SCALE, time_title, span),
                    cp_scale_over(CP_NUMBER_SCALE, variable->unit ? variable->unit : variable->name,
                                  cp_span_of(variable->value, points.rows, 1)));
    cp_axes_scatter(&panel, &points, shading, NULL, plot->options->dot_size);
    draw_trend(&panel, &points, span);
    cp_release(points.value);
    return cp_axes_finish(&panel, variable->name);
}

cp_status cp_plot_pseudotime(const cp_plot *plot, cp_canvas **out)
{
    cp_block *block = plot->block;
    const cp_plot_options *options = plot->options;
    lineages paths;
    CP_TRY(get_lineages(block, &paths));
    const float **time = CP_NEW(block->scratch, const float *, paths.count);
    for (int l = 0; l < paths.count; l++)
        CP_TRY(cp_get_floats(block, CP_NAME(block, "obs/%s", paths.column[l]), &time[l]));
    cp_words names = options->names;
    if (names.count == 0)
        CP_TRY(choose_features(plot, time[0], &names));
    const int64_t panels = names.count * paths.count;
    if (panels > MOST_PANELS)
        return cp_fail("%lld features on %d lineages are too many panels: the limit is %d",
                       (long long)names.count, paths.count, MOST_PANELS);
    cp_variable *variable, by;
    CP_TRY(cp_get_variables(block, &names, options->modality, true, &variable));
    CP_TRY(cp_get_grouping(block, cp_grouping_column(block, options->by), &by));

    const cp_shading shading = cp_shade(block->scratch, &by, block->cells);
    cp_canvas **part = CP_NEW(block->scratch, cp_canvas *, panels);
    for (int64_t p = 0; p < panels; p++) {
        const int l = (int)(p % paths.count);
        const char *title =
            paths.count > 1 ? CP_NAME(block, "pseudotime towards %s", paths.end[l]) : "pseudotime";
        part[p] = draw_panel(plot, time[l], title, &variable[p / paths.count], &shading);
    }
    /* A few lineages have a column each. */
    const int columns = paths.count > 1 && paths.count <= 6 ? paths.count : 0;
    *out = cp_canvas_grid(part, (int)panels, options->columns ? options->columns : columns);
    cp_canvas_add_right(*out, cp_shading_legend(plot->model, &shading, (*out)->box.bottom));
    return CP_OK;
}
