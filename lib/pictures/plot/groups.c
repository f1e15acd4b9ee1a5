/* Violins and composition: plots with a row for each group of cells. */
#include "base/groups.h"
#include "draw/grid.h"
#include "draw/violin.h"
#include "plot/plot.h"
#include "plot/variables.h"

#include <string.h>

static cp_status list_quality_columns(cp_block *block, cp_words *names)
{
    static const char *const columns[] = {"total_counts", "n_features", "percent_mito"};
    for (int i = 0; i < CP_LENGTH(columns); i++)
        if (cp_block_find(block, CP_NAME(block, "obs/%s", columns[i])))
            cp_words_add(block->scratch, names, columns[i]);
    if (names->count == 0)
        return cp_fail("nothing to show: name columns or features with --genes, or run qc first");
    return CP_OK;
}

/* Divides each group by the values of a second column, which then give the colours. */
static cp_status subdivide(cp_block *block, const char *column, cp_variable *by, cp_colour **colour)
{
    cp_variable split;
    CP_TRY(cp_get_grouping(block, column, &split));
    const cp_labels factors[] = {by->groups, split.groups};
    const cp_crossing cross = cp_cross(block->scratch, factors, 2);
    if (cross.groups == 0 || cross.groups > CP_MOST_GROUPS)
        return cp_fail("\"%s\" and \"%s\" make %d groups, and a plot shows 1 to %d", by->name,
                       column, cross.groups, CP_MOST_GROUPS);
    const char **name = CP_NEW(block->scratch, const char *, cross.groups);
    const cp_colour *palette = cp_palette(block->scratch, split.groups.levels);
    *colour = CP_NEW(block->scratch, cp_colour, cross.groups);
    for (int32_t g = 0; g < cross.groups; g++) {
        const int32_t outer = factors[0].code[cross.first[g]],
                      inner = factors[1].code[cross.first[g]];
        name[g] = CP_NAME(block, "%s, %s", factors[0].name[outer], factors[1].name[inner]);
        (*colour)[g] = palette[inner];
    }
    by->name = CP_NAME(block, "%s, %s", by->name, column);
    by->groups = (cp_labels){block->cells, cross.groups, cross.code, name, cross.size};
    return CP_OK;
}

cp_status cp_plot_violins(const cp_plot *plot, cp_canvas **out)
{
    cp_block *block = plot->block;
    const cp_plot_options *options = plot->options;
    cp_words names = options->names;
    const char *column =
        options->by || names.count ? cp_grouping_column(block, options->by) : "batch";
    if (names.count == 0)
        CP_TRY(list_quality_columns(block, &names));
    cp_variable by, *variables;
    CP_TRY(cp_get_grouping(block, column, &by));
    cp_colour *colour = cp_palette(block->scratch, by.groups.levels);
    if (options->split)
        CP_TRY(subdivide(block, options->split, &by, &colour));
    CP_TRY(cp_get_variables(block, &names, options->modality, true, &variables));
    *out = cp_draw_violins(plot->model, variables, (int)names.count, &by, colour, options->columns);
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

/* Adds what `compare` found to the note of each cluster, if it made just one comparison. */
static cp_status add_verdicts(cp_block *block, const char **note)
{
    cp_labels judged;
    const char **status, **side;
    CP_TRY(cp_get_labels(block, CP_UNS_COMPARE "/cluster", &judged));
    CP_TRY(cp_get_text(block, CP_UNS_COMPARE "/status", &status));
    CP_TRY(cp_get_text(block, CP_UNS_COMPARE "/specific_to", &side));
    for (int64_t row = 0; judged.count == judged.levels && row < judged.count; row++) {
        const int32_t g = judged.code[row];
        note[g] =
            CP_NAME(block, "%s, %s%s%s", note[g], status[row], *side[row] ? " to " : "", side[row]);
    }
    return CP_OK;
}

cp_status cp_plot_composition(const cp_plot *plot, cp_canvas **out)
{
    cp_block *block = plot->block;
    const char *column = cp_grouping_column(block, plot->options->by),
               *split = plot->options->split;
    const char *compared = "", *conditions = "batch";
    CP_TRY(cp_find_compared_columns(block, &compared, &conditions));
    if (!split)
        split = strcmp(column, conditions) != 0 && strcmp(column, "batch") != 0
                    ? conditions
                    : cp_grouping_column(block, NULL);
    cp_variable by, parts;
    CP_TRY(cp_get_grouping(block, column, &by));
    CP_TRY(cp_get_grouping(block, split, &parts));

    const int rows = by.groups.levels + 1;
    const char **name = CP_NEW(block->scratch, const char *, rows);
    const char **note = CP_NEW(block->scratch, const char *, rows);
    const cp_dense counts = tabulate(block->scratch, &by.groups, &parts.groups, note);
    for (int g = 0; g < rows; g++)
        name[g] = g < by.groups.levels ? by.groups.name[g] : "all";
    if (!strcmp(column, compared) && !strcmp(split, conditions))
        CP_TRY(add_verdicts(block, note));
    *out = cp_draw_shares(plot->model, &counts, cp_scale_of_names(column, name, rows),
                          cp_scale_of_names(split, parts.groups.name, parts.groups.levels),
                          "share of cells (%)", note);
    return CP_OK;
}
