/* Violins and composition: plots with a row for each group of cells. */
#include "draw/grid.h"
#include "draw/violin.h"
#include "plot/results.h"
#include "plot/variables.h"

#include <string.h>

cp_status cp_plot_violins(const cp_plot *plot, cp_canvas **out)
{
    cp_block *block = plot->block;
    const cp_plot_options *options = plot->options;
    const int count = (int)options->names.count;
    if (count == 0)
        return cp_plot_quality_violins(plot, out);
    cp_variable by, *variables;
    CP_TRY(cp_get_grouping(plot, cp_grouping_column(block, options->by), &by));
    if (options->split)
        CP_TRY(cp_subdivide(plot, options->split, &by, NULL));
    CP_TRY(cp_get_variables(plot, &options->names, true, &variables));
    cp_violin_panel *panels = CP_NEW(block->scratch, cp_violin_panel, count);
    for (int i = 0; i < count; i++)
        panels[i].variable = variables[i];
    *out = cp_draw_violins(plot->model, panels, count, &by, options->columns);
    return CP_OK;
}

/* The cells of each pair of groups, with a last row for all. Each row's total goes into `note`. */
static cp_dense tabulate(cp_arena *arena, const cp_labels *rows, const cp_labels *cols,
                         const char **note)
{
    const cp_dense table = cp_dense_new(arena, rows->levels + 1, cols->levels);
    int64_t *cells = CP_NEW(arena, int64_t, table.rows * table.cols);
    for (int64_t i = 0; i < rows->count; i++)
        if (rows->code[i] >= 0 && cols->code[i] >= 0) {
            cells[rows->code[i] * table.cols + cols->code[i]]++;
            cells[rows->levels * table.cols + cols->code[i]]++;
        }
    for (int64_t r = 0; r < table.rows; r++) {
        int64_t total = 0;
        for (int64_t i = r * table.cols; i < (r + 1) * table.cols; i++) {
            table.value[i] = (float)cells[i];
            total += cells[i];
        }
        note[r] = cp_counted(arena, total, "cell");
    }
    return table;
}

/* Adds what `compare` found, in its one contrast, to the note of each cluster. */
static cp_status add_verdicts(cp_block *block, const cp_labels *clusters, const char **note)
{
    const cp_words names = {clusters->name, clusters->levels, 0};
    const char **cluster, **status, **side;
    CP_TRY(cp_get_text(block, CP_UNS_COMPARE "/cluster", &cluster));
    CP_TRY(cp_get_text(block, CP_UNS_COMPARE "/status", &status));
    CP_TRY(cp_get_text(block, CP_UNS_COMPARE "/specific_to", &side));
    for (int64_t row = 0; row < cp_block_find(block, CP_UNS_COMPARE "/cluster")->rows; row++) {
        const int64_t g = cp_words_find(&names, cluster[row]);
        if (g >= 0)
            note[g] = CP_NAME(block, "%s, %s%s%s", note[g], status[row], *side[row] ? " to " : "",
                              side[row]);
    }
    return CP_OK;
}

cp_status cp_plot_composition(const cp_plot *plot, cp_canvas **out)
{
    cp_block *block = plot->block;
    const char *column = cp_grouping_column(block, plot->options->by),
               *split = plot->options->split;
    cp_plot_design design;
    CP_TRY(cp_get_plot_design(block, &design));
    const cp_frame *compared = cp_block_find(block, CP_NAME(block, "obs/%s", design.by));
    const char *conditions = compared && compared->kind == CP_STRINGS ? design.by : "batch";
    if (!split)
        split = strcmp(column, conditions) != 0 && strcmp(column, "batch") != 0
                    ? conditions
                    : cp_grouping_column(block, NULL);
    cp_variable by, parts;
    CP_TRY(cp_get_grouping(plot, column, &by));
    CP_TRY(cp_get_grouping(plot, split, &parts));

    const int rows = by.groups.levels + 1;
    const char **name = CP_NEW(block->scratch, const char *, rows);
    const char **note = CP_NEW(block->scratch, const char *, rows);
    const cp_dense counts = tabulate(block->scratch, &by.groups, &parts.groups, note);
    for (int g = 0; g < rows; g++)
        name[g] = g < by.groups.levels ? by.groups.name[g] : "all";
    const bool judged =
        design.contrasts == 1 && !strcmp(column, design.clusters) && !strcmp(split, design.by);
    if (judged)
        CP_TRY(add_verdicts(block, &by.groups, note));
    *out = cp_draw_shares(plot->model, &counts, cp_scale_of_names(column, name, rows), &parts,
                          "share of cells (%)", note);
    if (judged)
        cp_canvas_add_note(*out, CP_NAME(block, "Compared: %s.", design.contrast->name));
    return CP_OK;
}
