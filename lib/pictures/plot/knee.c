/* Each batch's barcodes by falling total count, and which of them `droplets` called cells. */
#include "plot/maps.h"

#include <math.h>

enum { CELLS, SOME, EMPTY, FATES };

static const char *const LINES[][2] = {
    {"knee", "knee"}, {"inflection", "inflection"}, {"ambient_limit", "ambient"}};

typedef struct {
    cp_variable batches, fate; /* of each row */
    cp_members rows;
    const float *rank, *total;
    /* For each row of the table "droplets". */
    cp_words called;
    const float *cells, *barcodes, *line[CP_LENGTH(LINES)];
} rank_table;

static cp_status get_ranks(const cp_plot *plot, rank_table *out)
{
    static const char *names[] = {[CELLS] = "cells", [SOME] = "some are cells", [EMPTY] = "empty"};
    static const cp_colour colours[] = {[CELLS] = CP_BLUE, [SOME] = 0xffe69f00, [EMPTY] = CP_PALE};
    cp_block *block = plot->block;
    const char **batch;
    const float *barcodes, *cells;
    CP_TRY(cp_get_text(block, CP_UNS_BARCODE_RANKS "/batch", &batch));
    CP_TRY(cp_get_floats(block, CP_UNS_BARCODE_RANKS "/rank", &out->rank));
    CP_TRY(cp_get_floats(block, CP_UNS_BARCODE_RANKS "/total_counts", &out->total));
    CP_TRY(cp_get_floats(block, CP_UNS_BARCODE_RANKS "/barcodes", &barcodes));
    CP_TRY(cp_get_floats(block, CP_UNS_BARCODE_RANKS "/cells", &cells));
    const int64_t count = cp_block_find(block, CP_UNS_BARCODE_RANKS "/batch")->rows;
    int32_t *fate = CP_NEW(block->scratch, int32_t, count);
    for (int64_t r = 0; r < count; r++)
        fate[r] = cells[r] == 0 ? EMPTY : cells[r] < barcodes[r] ? SOME : CELLS;
    out->fate =
        (cp_variable){"barcodes", .groups = {count, FATES, fate, names, NULL}, .palette = colours};
    out->batches =
        (cp_variable){.groups = cp_labels_from_text(block->scratch, batch, count, CP_FIRST_SEEN)};
    CP_TRY(cp_arrange_groups(plot->look, "batch", &out->batches));
    out->rows = cp_group_members(block->scratch, out->batches.groups.code, count,
                                 out->batches.groups.levels);
    return CP_OK;
}

static cp_status get_calls(cp_block *block, rank_table *out)
{
    out->called = (cp_words){0};
    CP_TRY(cp_get_text(block, CP_UNS_DROPLETS "/batch", &out->called.item));
    out->called.count = cp_block_find(block, CP_UNS_DROPLETS "/batch")->rows;
    CP_TRY(cp_get_floats(block, CP_UNS_DROPLETS "/cells", &out->cells));
    CP_TRY(cp_get_floats(block, CP_UNS_DROPLETS "/barcodes", &out->barcodes));
    for (int l = 0; l < CP_LENGTH(LINES); l++)
        CP_TRY(cp_get_floats(block, CP_NAME(block, CP_UNS_DROPLETS "/%s", LINES[l][0]),
                             &out->line[l]));
    return CP_OK;
}

static void draw_calls(const cp_axes *panel, const rank_table *table, int64_t row)
{
    cp_arena *arena = panel->canvas->arena;
    cp_tag tags[CP_LENGTH(LINES)];
    int count = 0;
    for (int l = 0; l < CP_LENGTH(LINES); l++) {
        const double total = table->line[l][row], y = log10(total);
        cp_axes_level(panel, y);
        if (y > panel->y.low && y < panel->y.high)
            tags[count++] =
                (cp_tag){cp_format(arena, "%s %s", LINES[l][1], cp_grouped(arena, total, 0)),
                         {0.15 * panel->x.high, y},
                         0};
    }
    cp_axes_tags(panel, tags, count);
    cp_draw_text(panel->canvas, (cp_point){0, -3},
                 cp_format(arena, "%s among %s",
                           cp_counted(arena, (int64_t)table->cells[row], "cell"),
                           cp_counted(arena, (int64_t)table->barcodes[row], "barcode")),
                 (cp_lettering){CP_SMALL, .down = 1});
}

static cp_canvas *draw_panel(const cp_plot *plot, const rank_table *table, int32_t batch,
                             double width)
{
    cp_arena *arena = plot->block->scratch;
    const int32_t *row = table->rows.item + table->rows.start[batch];
    const int64_t count = table->batches.groups.size[batch];
    const cp_dense points = cp_dense_new(arena, count, 2);
    cp_point *curve = CP_NEW(arena, cp_point, count);
    cp_variable fate = table->fate;
    fate.groups.code = CP_NEW(arena, int32_t, count);
    for (int64_t i = 0; i < count; i++) {
        float *point = cp_row(&points, i);
        point[0] = log10f(table->rank[row[i]]);
        point[1] = log10f(table->total[row[i]]);
        curve[i] = (cp_point){point[0], point[1]};
        fate.groups.code[i] = table->fate.groups.code[row[i]];
    }
    cp_span ranks = cp_span_of(points.value, count, 2);
    cp_span_add(&ranks, 0);
    const cp_axes panel = cp_axes_new(
        plot->model, width, 0.8 * width, cp_scale_over(CP_LOG_AXIS, "barcode rank", ranks),
        cp_scale_over(CP_LOG_AXIS, "total counts", cp_span_of(points.value + 1, count, 2)));
    const cp_shading shading = cp_shade(arena, &fate, count);
    cp_axes_scatter(&panel, &points, &shading, NULL,
                    plot->options->dot_size > 0 ? plot->options->dot_size : 1.6);
    cp_axes_curve(&panel, curve, count, (cp_paint){.line = CP_GREY, .width = 0.25});
    const char *name = table->batches.groups.name[batch];
    const int64_t called = cp_words_find(&table->called, name);
    if (called >= 0)
        draw_calls(&panel, table, called);
    return cp_axes_finish(&panel, name);
}

cp_status cp_plot_knee(const cp_plot *plot, cp_canvas **out)
{
    rank_table table;
    CP_TRY(cp_plot_needs(plot, CP_UNS_BARCODE_RANKS "/rank", "barcode ranks",
                         "droplets on an unfiltered matrix"));
    CP_TRY(get_ranks(plot, &table));
    CP_TRY(get_calls(plot->block, &table));
    const int count = table.batches.groups.levels;
    if (count == 0 || count > CP_MOST_PANELS)
        return cp_fail("there are %d batches, and this plot shows 1 to %d", count, CP_MOST_PANELS);
    cp_canvas **part = CP_NEW(plot->block->scratch, cp_canvas *, count);
    for (int b = 0; b < count; b++)
        part[b] = draw_panel(plot, &table, b, plot->options->size * (count > 2 ? 0.7 : 1));
    *out = cp_canvas_grid(part, count, plot->options->columns);
    cp_canvas_add_right(*out, cp_group_legend(plot->model, &table.fate, false, INFINITY));
    return CP_OK;
}
