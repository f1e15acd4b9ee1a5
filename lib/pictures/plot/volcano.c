/* The genes of each cluster, by fold change and p-value. */
#include "base/order.h"
#include "plot/results.h"
#include "plot/variables.h"

#include <float.h>
#include <math.h>
#include <strings.h>

enum { UP, DOWN, USUAL_TAGS = 8 };

typedef struct {
    cp_plot_results results;
    const char **name;
    double *change, *p, *p_adjusted;
    double *cpm[2]; /* on each side; NULL for markers */
} gene_table;

static cp_status get_genes(const cp_plot *plot, gene_table *out)
{
    cp_block *block = plot->block;
    const bool compared = cp_block_find(block, CP_UNS_COMPARE_GENES "/cluster");
    const char *table = compared ? CP_UNS_COMPARE_GENES : CP_UNS_MARKERS;
    *out = (gene_table){0};
    CP_TRY(cp_plot_needs(plot, CP_NAME(block, "%s/cluster", table), "tested genes",
                         "compare or markers"));
    CP_TRY(cp_divide_results(plot, table, &out->results));
    CP_TRY(cp_get_text(block, CP_NAME(block, "%s/name", table), &out->name));
    CP_TRY(cp_get_doubles(block, CP_NAME(block, "%s/log2_fold_change", table), &out->change));
    CP_TRY(cp_get_doubles(block, CP_NAME(block, "%s/p", table), &out->p));
    CP_TRY(cp_get_doubles(block, CP_NAME(block, "%s/p_adjusted", table), &out->p_adjusted));
    if (compared) {
        CP_TRY(cp_get_doubles(block, CP_UNS_COMPARE_GENES "/cpm_reference", &out->cpm[0]));
        CP_TRY(cp_get_doubles(block, CP_UNS_COMPARE_GENES "/cpm_condition", &out->cpm[1]));
    }
    return CP_OK;
}

typedef struct {
    const int32_t *row;
    cp_dense points;
    cp_variable side;
    double limit; /* the lowest point that is significant */
    bool tested;
} volcano;

/* Without p-values, the height is the gene's mean expression instead. */
static volcano place_genes(cp_arena *arena, const gene_table *genes, int32_t part)
{
    static const cp_colour colours[] = {[UP] = CP_RED, [DOWN] = CP_BLUE};
    const cp_members *rows = &genes->results.rows;
    const int64_t count = rows->start[part + 1] - rows->start[part];
    volcano v = {
        rows->item + rows->start[part],
        cp_dense_new(arena, count, 2),
        {.groups = {count, 2, CP_NEW(arena, int32_t, count), NULL, CP_NEW(arena, int64_t, 2)},
         .palette = colours},
        INFINITY,
        !genes->cpm[0]};
    for (int64_t i = 0; i < count; i++)
        v.tested |= !isnan(genes->p[v.row[i]]);
    for (int64_t i = 0; i < count; i++) {
        const int32_t r = v.row[i];
        const double height = !v.tested ? log10((genes->cpm[0][r] + genes->cpm[1][r]) / 2)
                              : isnan(genes->p[r]) ? NAN
                                                   : -log10(fmax(genes->p[r], DBL_MIN));
        cp_row(&v.points, i)[0] = (float)genes->change[r];
        cp_row(&v.points, i)[1] = (float)height;
        v.side.groups.code[i] = -1;
        if (genes->p_adjusted[r] <= genes->results.design.fdr) {
            v.side.groups.size[v.side.groups.code[i] = genes->change[r] > 0 ? UP : DOWN]++;
            v.limit = fmin(v.limit, height);
        }
    }
    return v;
}

/* The significant genes of least p; or if none was tested, those that changed most. Neither side
 * gets more than two thirds of the labels unless the other has no use for them. */
static void tag_genes(const cp_axes *panel, const gene_table *genes, const volcano *v, int top)
{
    cp_arena *arena = panel->canvas->arena;
    double *key = CP_NEW(arena, double, v->points.rows);
    int64_t room[2] = {0};
    for (int64_t i = 0; i < v->points.rows; i++) {
        const float *point = cp_row(&v->points, i);
        const bool fit =
            isfinite(point[0] + point[1]) && (!v->tested || v->side.groups.code[i] >= 0);
        key[i] = !fit ? NAN : v->tested ? -point[1] : -fabsf(point[0]);
        room[point[0] > 0 ? DOWN : UP] -= fit;
    }
    for (int side = UP; side <= DOWN; side++)
        room[side] = CP_MAX(top - top / 3, top + room[side]);
    const int32_t *order = cp_order(arena, key, v->points.rows);
    cp_tag *tags = CP_NEW(arena, cp_tag, top);
    int count = 0;
    for (int64_t i = 0; count < top && i < v->points.rows && !isnan(key[order[i]]); i++) {
        const float *point = cp_row(&v->points, order[i]);
        if (room[point[0] > 0 ? UP : DOWN]-- > 0)
            tags[count++] = (cp_tag){genes->name[v->row[order[i]]], {point[0], point[1]}, 2};
    }
    cp_axes_tags(panel, tags, count);
}

/* The genes that --genes names, in any letter case. */
static void tag_named(const cp_axes *panel, const gene_table *genes, const volcano *v,
                      const cp_words *names)
{
    cp_tag *tags = CP_NEW(panel->canvas->arena, cp_tag, names->count);
    int count = 0;
    for (int64_t n = 0; n < names->count; n++)
        for (int64_t i = 0; i < v->points.rows; i++) {
            const float *point = cp_row(&v->points, i);
            if (!strcasecmp(genes->name[v->row[i]], names->item[n]) &&
                isfinite(point[0] + point[1])) {
                tags[count++] = (cp_tag){genes->name[v->row[i]], {point[0], point[1]}, 2};
                break;
            }
        }
    cp_axes_tags(panel, tags, count);
}

/* Above each half of the panel: which side is higher there, and in how many genes. */
static void name_sides(const cp_axes *panel, const volcano *v, cp_plot_contrast contrast)
{
    cp_arena *arena = panel->canvas->arena;
    for (int side = UP; side <= DOWN; side++) {
        const char *count =
            v->tested
                ? cp_format(arena, "%s ", cp_grouped(arena, (double)v->side.groups.size[side], 0))
                : "";
        cp_draw_text(panel->canvas, (cp_point){side == UP ? panel->width : 0, -2},
                     cp_format(arena, "%shigher in %s", count,
                               side == UP ? contrast.condition : contrast.reference),
                     (cp_lettering){CP_SMALL, side == UP, 1, .wrap = panel->width / 2 - 3});
    }
}

static cp_canvas *draw_panel(const cp_plot *plot, const gene_table *genes, int32_t part,
                             double width)
{
    const cp_plot_options *options = plot->options;
    cp_arena *arena = plot->block->scratch;
    const cp_plot_contrast contrast = cp_part_contrast(&genes->results, part);
    const volcano v = place_genes(arena, genes, part);
    const cp_span change = cp_span_of(v.points.value, v.points.rows, 2);
    const double reach = fmax(fmax(-change.low, change.high), 0.1);
    cp_span height = cp_span_of(v.points.value + 1, v.points.rows, 2);
    if (v.tested)
        height = (cp_span){0, 1.08 * fmax(height.high, 2)}; /* with room for labels */
    const char *x_title = genes->cpm[0] ? cp_format(arena, "log2 fold change, %s", contrast.name)
                                        : "log2 fold change";
    const cp_axes panel =
        cp_axes_new(plot->model, width, 0.85 * width,
                    cp_scale_over(CP_NUMBER_SCALE, x_title, (cp_span){-reach, reach}),
                    v.tested ? cp_scale_over(CP_NUMBER_SCALE, "−log10 p", height)
                             : cp_scale_over(CP_LOG_AXIS, "mean CPM (not tested)", height));
    const cp_shading shading = cp_shade(arena, &v.side, v.points.rows);
    for (int64_t i = 0; i < shading.count; i++)
        shading.colour[i] = v.side.groups.code[i] < 0 ? CP_PALE : shading.colour[i];
    cp_axes_scatter(&panel, &v.points, &shading, NULL,
                    options->dot_size > 0 ? options->dot_size : 1);
    cp_axes_level(&panel, v.limit);
    if (options->names.count > 0)
        tag_named(&panel, genes, &v, &options->names);
    else if (!options->no_labels)
        tag_genes(&panel, genes, &v, options->top ? options->top : USUAL_TAGS);
    name_sides(&panel, &v, contrast);
    return cp_axes_finish(&panel, cp_group_title(arena, genes->results.clusters.name,
                                                 cp_part_cluster(&genes->results, part)));
}

cp_status cp_plot_volcano(const cp_plot *plot, cp_canvas **out)
{
    cp_block *block = plot->block;
    gene_table genes;
    CP_TRY(get_genes(plot, &genes));
    const int32_t parts = genes.results.parts.groups;
    CP_TRY(cp_check_parts(parts, "no gene was tested"));
    cp_canvas **panel = CP_NEW(block->scratch, cp_canvas *, parts);
    for (int32_t p = 0; p < parts; p++)
        panel[p] = draw_panel(plot, &genes, p, plot->options->size * (parts > 2 ? 0.78 : 1));
    *out = cp_canvas_grid(panel, parts, plot->options->columns);
    bool tested = false;
    for (int64_t r = 0; r < genes.results.contrasts.count; r++)
        tested |= genes.results.parts.code[r] >= 0 && !isnan(genes.p[r]);
    cp_canvas_add_note(
        *out, tested
                  ? CP_NAME(block, "Coloured and counted: genes with an adjusted p of at most %g.",
                            genes.results.design.fdr)
                  : "There are no p-values without replicate samples.");
    return CP_OK;
}
