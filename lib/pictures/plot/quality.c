/* The measures of `qc`, for the cells that it kept and those that it removed. */
#include "draw/violin.h"
#include "plot/maps.h"

#include <math.h>

enum { COUNTS, GENES, MITO, MEASURES };

static const struct {
    const char *column, *title, *limit[2];
} MEASURE[] = {
    [COUNTS] = {"total_counts", "total counts", {"min_counts", "max_counts"}},
    [GENES] = {"n_features", "features detected", {"min_genes", "max_genes"}},
    [MITO] = {"percent_mito", "mitochondrial counts (%)", {NULL, "max_mito"}},
};

typedef struct {
    cp_variable by;
    cp_violin_panel panel[MEASURES];
    int panels;
    bool *kept; /* NULL if only the cells that were kept are known */
} quality;

static float *logarithms(cp_arena *arena, const float *value, int64_t count)
{
    float *log = CP_NEW(arena, float, count);
    for (int64_t i = 0; i < count; i++)
        log[i] = log10f(value[i]);
    return log;
}

/* One limit of `qc`, for each batch. A limit of 0 holds nothing back, and is left out. */
static cp_status get_limit(cp_block *block, const char *column, const cp_labels *batches, bool log,
                           const float **out)
{
    const cp_frame *frame =
        column ? cp_block_find(block, CP_NAME(block, CP_UNS_QC "/%s", column)) : NULL;
    if (!frame)
        return CP_OK;
    const char **batch;
    const float *value;
    CP_TRY(cp_get_text(block, CP_UNS_QC "/batch", &batch));
    CP_TRY(cp_get_floats(block, frame->name, &value));
    float *limit = CP_NEW(block->scratch, float, batches->levels);
    for (int32_t b = 0; b < batches->levels; b++) {
        const int64_t row = cp_words_find(&(cp_words){batch, frame->rows, 0}, batches->name[b]);
        limit[b] = row < 0 || !(value[row] > 0) ? NAN : log ? log10f(value[row]) : value[row];
    }
    *out = limit;
    return CP_OK;
}

static cp_status get_all_cells(const cp_plot *plot, quality *out)
{
    cp_block *block = plot->block;
    const char **batch;
    CP_TRY(cp_get_text(block, CP_UNS_QC_CELLS "/batch", &batch));
    CP_TRY(cp_get_flags(block, CP_UNS_QC_CELLS "/kept", &out->kept));
    out->by = (cp_variable){
        "batch", .groups = cp_labels_from_text(block->scratch, batch,
                                               cp_block_find(block, CP_UNS_QC_CELLS "/batch")->rows,
                                               CP_FIRST_SEEN)};
    if (out->by.groups.levels == 0 || out->by.groups.levels > CP_MOST_GROUPS)
        return cp_fail("there are %d batches, and a plot shows 1 to %d", out->by.groups.levels,
                       CP_MOST_GROUPS);
    return cp_arrange_groups(plot->look, "batch", &out->by);
}

/* A measure that no cell has, as the mitochondrial share of a gene panel, gets no panel. */
static cp_status add_measure(cp_block *block, int m, bool titled, quality *q)
{
    const char *frame =
        CP_NAME(block, "%s/%s", q->kept ? CP_UNS_QC_CELLS : "obs", MEASURE[m].column);
    const int64_t cells = q->by.groups.count;
    if (!cp_block_find(block, frame) || cp_block_find(block, frame)->kind != CP_DENSE)
        return CP_OK;
    const char *title =
        m == GENES && cp_block_find(block, CP_VAR_ID("rna")) ? "genes detected" : MEASURE[m].title;
    cp_violin_panel panel = {.variable = {titled ? title : MEASURE[m].column}};
    CP_TRY(cp_get_floats(block, frame, &panel.variable.value));
    const cp_span span = cp_span_of(panel.variable.value, cells, 1);
    if (span.low > span.high || (m == MITO && span.high == 0))
        return CP_OK;
    panel.log = m != MITO && span.low >= 0 && span.high > 0;
    if (panel.log)
        panel.variable.value = logarithms(block->scratch, panel.variable.value, cells);
    for (int side = 0; q->kept && side < 2; side++)
        CP_TRY(
            get_limit(block, MEASURE[m].limit[side], &q->by.groups, panel.log, &panel.limit[side]));
    q->panel[q->panels++] = panel;
    return CP_OK;
}

/* Only the cells that were kept have columns by which to group them. */
static cp_status get_quality(const cp_plot *plot, bool titled, quality *out)
{
    const cp_plot_options *options = plot->options;
    *out = (quality){0};
    if (!options->by && !options->split && cp_block_find(plot->block, CP_UNS_QC_CELLS "/kept"))
        CP_TRY(get_all_cells(plot, out));
    else
        CP_TRY(cp_get_grouping(plot, options->by ? options->by : "batch", &out->by));
    if (options->split)
        CP_TRY(cp_subdivide(plot, options->split, &out->by, NULL));
    for (int m = 0; m < MEASURES; m++)
        CP_TRY(add_measure(plot->block, m, titled, out));
    if (out->panels == 0)
        return cp_fail("nothing to show: run qc first%s",
                       titled ? "" : ", or name columns or features with --genes");
    return CP_OK;
}

static void add_note(cp_canvas *figure, const quality *q)
{
    if (q->kept)
        cp_canvas_add_note(figure,
                           "All cells before quality control. Dashed lines are its limits.");
}

cp_status cp_plot_quality_violins(const cp_plot *plot, cp_canvas **out)
{
    quality q;
    CP_TRY(get_quality(plot, false, &q));
    *out = cp_draw_violins(plot->model, q.panel, q.panels, &q.by, plot->options->columns);
    add_note(*out, &q);
    return CP_OK;
}

static cp_axis_scale scale_of(const cp_violin_panel *measure, const cp_labels *batches)
{
    cp_span span = cp_span_of(measure->variable.value, batches->count, 1);
    for (int side = 0; batches->levels == 1 && side < 2; side++)
        cp_span_add(&span, measure->limit[side] ? measure->limit[side][0] : NAN);
    return cp_scale_over(measure->log ? CP_LOG_AXIS : CP_NUMBER_SCALE, measure->variable.name,
                         span);
}

/* A measure against the first. Batches have their own limits, so only one batch's are drawn. */
static cp_canvas *draw_pair(const cp_plot *plot, const quality *q, int second,
                            const cp_shading *shading)
{
    const cp_violin_panel *x = &q->panel[0], *y = &q->panel[second];
    const int64_t cells = q->by.groups.count;
    const cp_dense points =
        cp_pair_values(plot->block->scratch, x->variable.value, y->variable.value, cells);
    for (int64_t i = 0; i < cells; i++)
        if (q->by.groups.code[i] < 0)
            cp_row(&points, i)[0] = NAN;
    const cp_axes panel =
        cp_axes_new(plot->model, 0.75 * plot->options->size, 0.6 * plot->options->size,
                    scale_of(x, &q->by.groups), scale_of(y, &q->by.groups));
    /* Outliers matter here, so their dots must not shrink to nothing in a large data set. */
    const double radius = cells > 10000 ? 0.4 : 0;
    cp_axes_scatter(&panel, &points, shading, NULL,
                    plot->options->dot_size > 0 ? plot->options->dot_size : radius);
    for (int side = 0; q->by.groups.levels == 1 && side < 2; side++) {
        cp_axes_upright(&panel, x->limit[side] ? x->limit[side][0] : NAN);
        cp_axes_level(&panel, y->limit[side] ? y->limit[side][0] : NAN);
    }
    return cp_axes_finish(&panel, NULL);
}

static cp_canvas *draw_pairs(const cp_plot *plot, const quality *q)
{
    static const cp_colour colours[] = {0xff9db8c9, CP_RED};
    cp_arena *arena = plot->block->scratch;
    const int64_t cells = q->by.groups.count;
    int32_t *removed = CP_NEW(arena, int32_t, cells);
    double count[2] = {0};
    for (int64_t i = 0; i < cells; i++)
        count[removed[i] = !q->kept[i]] += q->by.groups.code[i] >= 0;
    const char *name[] = {cp_format(arena, "kept (%s)", cp_grouped(arena, count[0], 0)),
                          cp_format(arena, "removed (%s)", cp_grouped(arena, count[1], 0))};
    const cp_variable fate = {"cells", .groups = {cells, count[1] > 0 ? 2 : 1, removed, name, NULL},
                              .palette = colours};
    const cp_shading shading = cp_shade(arena, &fate, cells);
    cp_canvas *part[MEASURES];
    for (int p = 1; p < q->panels; p++)
        part[p - 1] = draw_pair(plot, q, p, &shading);
    cp_canvas *row = cp_canvas_grid(part, q->panels - 1, MEASURES);
    cp_canvas_add_right(row, cp_shading_legend(plot->model, &shading, INFINITY));
    return row;
}

cp_status cp_plot_quality(const cp_plot *plot, cp_canvas **out)
{
    quality q;
    CP_TRY(get_quality(plot, true, &q));
    *out = cp_canvas_like(plot->model);
    cp_canvas_add_below(*out, cp_draw_violins(plot->model, q.panel, q.panels, &q.by, 0));
    if (q.kept && q.panels > 1)
        cp_canvas_add_below(*out, draw_pairs(plot, &q));
    add_note(*out, &q);
    return CP_OK;
}
