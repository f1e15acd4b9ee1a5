/* The best gene sets of each cluster, as a grid of dots for each contrast. */
#include "draw/grid.h"
#include "plot/results.h"
#include "plot/variables.h"

#include <math.h>
#include <string.h>

enum { USUAL_SETS = 30, MOST_SETS = 1000 };

static const double LEVELS[] = {0.001, 0.01, 0.05};
static const cp_size_key TESTED = {"adjusted p",
                                   {{"≤ 0.001", 1},
                                    {"≤ 0.01", 0.7f},
                                    {"≤ 0.05", 0.42f},
                                    {"not significant", 0.1f}}},
                         UNTESTED = {"adjusted p", {{"none: no replicates", 0.42f}}};

typedef struct {
    cp_plot_results results;
    const char **set;
    double *statistic, *p;
} set_table;

/* The first rows of parts `first` to `last`, which are their best. */
static cp_index *choose_sets(const cp_plot *plot, const set_table *table, int32_t first,
                             int32_t last)
{
    const cp_members *rows = &table->results.rows;
    const int top = plot->options->top ? plot->options->top
                                       : CP_MIN(CP_MAX(USUAL_SETS / (last - first), 2), 15);
    cp_index *sets = cp_index_new(plot->block->scratch);
    for (int32_t part = first; part < last; part++)
        for (int64_t m = rows->start[part];
             m < CP_MIN(rows->start[part] + top, rows->start[part + 1]); m++)
            cp_index_add(sets, table->set[rows->item[m]]);
    return sets;
}

static float area_of(double p)
{
    int step = 0;
    while (step < CP_LENGTH(LEVELS) && !(p <= LEVELS[step]))
        step++;
    return TESTED.step[step].area;
}

/* A set that was tested and is not significant gets no colour, which would read as a finding. */
static cp_status draw_contrast(const cp_plot *plot, const set_table *table, int32_t first,
                               int32_t last, cp_canvas **out)
{
    cp_arena *arena = plot->block->scratch;
    const cp_plot_results *results = &table->results;
    const cp_index *chosen = choose_sets(plot, table, first, last);
    const cp_words *sets = cp_index_names(chosen);
    if (sets->count > MOST_SETS)
        return cp_fail("%lld sets are too many for one plot: lower --top", (long long)sets->count);
    const cp_dense value = cp_dense_new(arena, sets->count, last - first),
                   area = cp_dense_new(arena, sets->count, last - first);
    const char **cluster = CP_NEW(arena, const char *, value.cols);
    double reach = 1;
    bool tested = false;
    for (int64_t m = results->rows.start[first]; m < results->rows.start[last]; m++)
        tested |= !isnan(table->p[results->rows.item[m]]);
    for (int64_t m = results->rows.start[first]; m < results->rows.start[last]; m++) {
        const int32_t r = results->rows.item[m], part = results->parts.code[r],
                      set = cp_index_find(chosen, table->set[r]);
        cluster[part - first] = cp_part_cluster(results, part);
        if (set < 0 || !isfinite(table->statistic[r]))
            continue;
        cp_row(&value, set)[part - first] =
            tested && !(table->p[r] <= LEVELS[CP_LENGTH(LEVELS) - 1]) ? 0
                                                                      : (float)table->statistic[r];
        cp_row(&area, set)[part - first] = tested ? area_of(table->p[r]) : UNTESTED.step->area;
        reach = fmax(reach, fabs(table->statistic[r]));
    }
    const cp_plot_contrast contrast = cp_part_contrast(results, first);
    const cp_grid grid = {cp_scale_of_names(results->clusters.name, cluster, (int)value.cols),
                          cp_scale_of_names(NULL, sets->item, (int)sets->count),
                          value,
                          "statistic",
                          cp_choose_scale(plot->look, value.value, value.rows * value.cols,
                                          (cp_colour_scale){&CP_DIVERGING, {-reach, reach}}),
                          NULL};
    *out = cp_draw_dot_grid(plot->model, &grid, &area, tested ? &TESTED : &UNTESTED);
    cp_canvas_add_note(
        *out, !strcmp(contrast.name, "markers")
                  ? "Gene sets among the markers. Above 0: more of a set’s genes than by chance."
                  : cp_format(arena, "Gene sets, %s. Above 0: higher in %s. Below 0: higher in %s.",
                              contrast.name, contrast.condition, contrast.reference));
    return CP_OK;
}

cp_status cp_plot_enrichment(const cp_plot *plot, cp_canvas **out)
{
    cp_block *block = plot->block;
    set_table table;
    CP_TRY(cp_plot_needs(plot, CP_UNS_ENRICHMENT "/set", "enrichment", "enrich"));
    CP_TRY(cp_divide_results(plot, CP_UNS_ENRICHMENT, &table.results));
    CP_TRY(cp_get_text(block, CP_UNS_ENRICHMENT "/set", &table.set));
    CP_TRY(cp_get_doubles(block, CP_UNS_ENRICHMENT "/statistic", &table.statistic));
    CP_TRY(cp_get_doubles(block, CP_UNS_ENRICHMENT "/p_adjusted", &table.p));
    const cp_crossing *parts = &table.results.parts;
    const cp_labels *contrasts = &table.results.contrasts;
    CP_TRY(cp_check_parts(parts->groups, "no gene set was tested"));
    cp_canvas **grid = CP_NEW(block->scratch, cp_canvas *, contrasts->levels);
    int count = 0;
    for (int32_t c = 0; c < contrasts->levels; c++) {
        int32_t first, clusters;
        cp_find_parts(&table.results, contrasts->name[c], &first, &clusters);
        if (clusters > 0)
            CP_TRY(draw_contrast(plot, &table, first, first + clusters, &grid[count++]));
    }
    *out = cp_canvas_grid(grid, count, plot->options->columns);
    return CP_OK;
}
