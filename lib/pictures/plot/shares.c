/* The share of each sample's cells that is in each cluster, by condition. */
#include "graph/sets.h"
#include "plot/results.h"
#include "plot/variables.h"

#include <math.h>
#include <string.h>

/* The column of a sample sheet. */
#define USUAL_SPLIT "condition"

/* A row for each cluster and sample. */
typedef struct {
    cp_variable conditions;
    double *share;
    double *value;     /* of a condition that is a number; NaN or NULL otherwise */
    const char **pair; /* the same for the two samples of a pair; or NULL */
} share_table;

typedef struct {
    const int32_t *row;
    int64_t count;
    const char *title, *x_title, *remark;
} share_panel;

static void draw_sample(const cp_axes *panel, double x, double share, cp_colour colour)
{
    cp_draw_disc(panel->canvas, cp_axes_at(panel, x, 100 * share), 2.4,
                 (cp_paint){colour, CP_WHITE, .width = 0.4});
}

static void join_pairs(const cp_axes *panel, const share_table *table, const share_panel *part,
                       const double *x)
{
    for (int64_t i = 0; table->pair && i < part->count; i++)
        for (int64_t j = 0; j < i; j++) {
            const int32_t a = part->row[i], b = part->row[j];
            const cp_point ends[] = {{x[i], 100 * table->share[a]}, {x[j], 100 * table->share[b]}};
            if (!strcmp(table->pair[a], table->pair[b]))
                cp_axes_curve(panel, ends, 2, (cp_paint){.line = CP_PALE, .width = 0.5});
        }
}

/* Each condition's samples side by side, over a line at their mean. */
static cp_axes draw_by_group(const cp_plot *plot, const share_table *table, const share_panel *part,
                             cp_axis_scale y)
{
    cp_arena *arena = plot->block->scratch;
    const cp_labels sides =
        cp_labels_take(arena, &table->conditions.groups, part->row, part->count);
    const cp_members members = cp_group_members(arena, sides.code, sides.count, sides.levels);
    const double pitch = sides.levels > 4 ? 20 : 42;
    const cp_axes panel =
        cp_axes_new(plot->model, fmax(pitch * sides.levels, 84), 0.4 * plot->options->size,
                    cp_scale_of_names(part->x_title, sides.name, sides.levels), y);
    double *x = CP_NEW(arena, double, part->count), *mean = CP_NEW(arena, double, sides.levels);
    for (int64_t i = 0; i < part->count; i++)
        x[i] = NAN;
    for (int32_t s = 0; s < sides.levels; s++) {
        const int32_t *member = members.item + members.start[s];
        const double count = (double)sides.size[s], spread = fmin(0.12 * (count - 1), 0.5);
        for (int64_t m = 0; m < sides.size[s]; m++) {
            mean[s] += 100 * table->share[part->row[member[m]]] / count;
            x[member[m]] = s + spread * ((double)m / fmax(count - 1, 1) - 0.5);
        }
    }
    join_pairs(&panel, table, part, x);
    for (int32_t s = 0; s < sides.levels; s++)
        cp_axes_curve(&panel, (cp_point[]){{s - 0.32, mean[s]}, {s + 0.32, mean[s]}}, 2,
                      (cp_paint){.line = CP_INK, .width = 1});
    for (int64_t m = 0; m < members.start[sides.levels]; m++) {
        const int32_t r = part->row[members.item[m]];
        draw_sample(&panel, x[members.item[m]], table->share[r],
                    table->conditions.palette[table->conditions.groups.code[r]]);
    }
    return panel;
}

static cp_axes draw_by_value(const cp_plot *plot, const share_table *table, const share_panel *part,
                             cp_axis_scale y)
{
    cp_span x = CP_NO_SPAN;
    for (int64_t i = 0; i < part->count; i++)
        cp_span_add(&x, table->value[part->row[i]]);
    const cp_axes panel =
        cp_axes_new(plot->model, 0.5 * plot->options->size, 0.4 * plot->options->size,
                    cp_scale_over(CP_NUMBER_SCALE, table->conditions.name, x), y);
    for (int64_t i = 0; i < part->count; i++)
        if (table->conditions.groups.code[part->row[i]] >= 0 &&
            isfinite(table->value[part->row[i]]))
            draw_sample(&panel, table->value[part->row[i]], table->share[part->row[i]], CP_BLUE);
    return panel;
}

static cp_canvas *draw_panel(const cp_plot *plot, const share_table *table, const share_panel *part)
{
    cp_span span = {0, 0};
    for (int64_t i = 0; i < part->count; i++)
        cp_span_add(&span, 100 * table->share[part->row[i]]);
    const cp_axis_scale y = cp_scale_over(CP_NUMBER_SCALE, "% of sample’s cells", span);
    const bool slope = table->value && isfinite(table->value[part->row[0]]);
    const cp_axes panel = (slope ? draw_by_value : draw_by_group)(plot, table, part, y);
    if (part->remark)
        cp_draw_text(panel.canvas, (cp_point){0, -4}, part->remark,
                     (cp_lettering){CP_SMALL, .down = 1, .wrap = panel.width + 20});
    return cp_axes_finish(&panel, part->title);
}

/* The direction, size and p-value of each part's test. */
static cp_status add_remarks(const cp_plot *plot, const cp_plot_results *shares, share_panel *panel)
{
    cp_block *block = plot->block;
    const char **contrast, **group;
    double *change, *p;
    CP_TRY(cp_get_text(block, CP_UNS_COMPARE "/contrast", &contrast));
    CP_TRY(cp_get_text(block, CP_UNS_COMPARE "/group", &group));
    CP_TRY(cp_get_doubles(block, CP_UNS_COMPARE "/log2_fold_change", &change));
    CP_TRY(cp_get_doubles(block, CP_UNS_COMPARE "/p_adjusted", &p));
    const int64_t rows = cp_block_find(block, CP_UNS_COMPARE "/group")->rows;
    for (int32_t part = 0; part < shares->parts.groups; part++) {
        const char *name = cp_part_contrast(shares, part).name,
                   *cluster = cp_part_cluster(shares, part);
        int64_t r = 0;
        while (r < rows && (strcmp(contrast[r], name) != 0 || strcmp(group[r], cluster) != 0))
            r++;
        if (r < rows && isfinite(change[r]))
            panel[part].remark = CP_NAME(block, "×%.3g, %s", exp2(change[r]),
                                         isnan(p[r]) ? "not tested"
                                                     : CP_NAME(block, "adj.\u00a0p\u00a0%s",
                                                               cp_p_text(block->scratch, p[r])));
    }
    return CP_OK;
}

static cp_status get_compared(const cp_plot *plot, share_table *table, share_panel **panel,
                              int32_t *count)
{
    cp_block *block = plot->block;
    cp_plot_results results;
    const char **condition;
    CP_TRY(cp_divide_results(plot, CP_UNS_COMPARE_SHARES, &results));
    CP_TRY(cp_get_text(block, CP_UNS_COMPARE_SHARES "/condition", &condition));
    CP_TRY(cp_get_doubles(block, CP_UNS_COMPARE_SHARES "/share", &table->share));
    CP_TRY(cp_get_doubles(block, CP_UNS_COMPARE_SHARES "/value", &table->value));
    table->conditions = (cp_variable){
        results.design.by, .groups = cp_labels_from_text(block->scratch, condition,
                                                         results.contrasts.count, CP_FIRST_SEEN)};
    const bool slope = results.contrasts.count > 0 && isfinite(table->value[0]);
    /* The table has the reference first. An ordered category has an order of its own. */
    CP_TRY((cp_get_categories(block, results.design.by).ordered ? cp_arrange_groups
                                                                : cp_colour_groups)(
        plot->look, slope ? NULL : results.design.by, &table->conditions));
    table->pair = NULL;
    if (*results.design.pair)
        CP_TRY(cp_get_text(block, CP_UNS_COMPARE_SHARES "/sample", &table->pair));
    *count = results.parts.groups;
    *panel = CP_NEW(block->scratch, share_panel, *count);
    for (int32_t p = 0; p < *count; p++)
        (*panel)[p] = (share_panel){
            results.rows.item + results.rows.start[p], results.parts.size[p],
            cp_group_title(block->scratch, results.clusters.name, cp_part_cluster(&results, p)),
            .x_title = cp_part_contrast(&results, p).name};
    return add_remarks(plot, &results, *panel);
}

/* A sample here is the cells of one batch that have one condition. */
static cp_status count_cells(const cp_plot *plot, const char *split, share_table *table,
                             share_panel **panel, int32_t *count)
{
    cp_block *block = plot->block;
    cp_arena *arena = block->scratch;
    const char *column = cp_grouping_column(block, plot->options->by);
    cp_variable by, conditions;
    cp_labels batches;
    CP_TRY(cp_get_grouping(plot, column, &by));
    CP_TRY(cp_get_grouping(plot, split, &conditions));
    CP_TRY(cp_get_batches(block, &batches));
    const cp_crossing samples = cp_cross(arena, (cp_labels[]){conditions.groups, batches}, 2);
    const int64_t rows = (int64_t)by.groups.levels * samples.groups;
    *table = (share_table){conditions, CP_NEW(arena, double, rows), NULL, NULL};
    table->conditions.groups.code = CP_NEW(arena, int32_t, rows);
    table->conditions.groups.count = rows;
    for (int64_t r = 0; r < rows; r++)
        table->conditions.groups.code[r] =
            conditions.groups.code[samples.first[r % samples.groups]];
    for (int64_t i = 0; i < block->cells; i++)
        if (by.groups.code[i] >= 0 && samples.code[i] >= 0)
            table->share[(int64_t)by.groups.code[i] * samples.groups + samples.code[i]] +=
                1.0 / (double)samples.size[samples.code[i]];
    const int32_t *row = cp_identity(arena, rows);
    *count = by.groups.levels;
    *panel = CP_NEW(arena, share_panel, *count);
    for (int32_t g = 0; g < *count; g++)
        (*panel)[g] =
            (share_panel){row + (int64_t)g * samples.groups, samples.groups,
                          cp_group_title(arena, column, by.groups.name[g]), .x_title = split};
    return CP_OK;
}

cp_status cp_plot_shares(const cp_plot *plot, cp_canvas **out)
{
    cp_block *block = plot->block;
    const cp_plot_options *options = plot->options;
    const char *split = options->split ? options->split
                        : cp_block_find(block, CP_NAME(block, "obs/%s", USUAL_SPLIT)) ? USUAL_SPLIT
                                                                                      : "batch";
    share_table table;
    share_panel *panel;
    int32_t count;
    if (!options->by && !options->split && cp_block_find(block, CP_UNS_COMPARE_SHARES "/share"))
        CP_TRY(get_compared(plot, &table, &panel, &count));
    else
        CP_TRY(count_cells(plot, split, &table, &panel, &count));
    CP_TRY(cp_check_parts(count, "no cluster was compared"));
    cp_canvas **part = CP_NEW(block->scratch, cp_canvas *, count);
    for (int32_t p = 0; p < count; p++)
        part[p] = draw_panel(plot, &table, &panel[p]);
    *out = cp_canvas_grid(part, count, options->columns);
    if (table.value && isfinite(table.value[panel->row[0]]))
        cp_canvas_add_note(*out, CP_NAME(block, "Fold changes are %s.", panel->x_title));
    return CP_OK;
}
