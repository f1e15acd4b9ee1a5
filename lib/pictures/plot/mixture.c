/* What `brem` found: its vague cells, the course of its fit, and its choice of K. */
#include "draw/lines.h"
#include "plot/maps.h"

cp_status cp_plot_vague(const cp_plot *plot, cp_canvas **out)
{
    cp_block *block = plot->block;
    cp_dense points;
    cp_map_style style;
    cp_variable clusters;
    bool *vague;
    CP_TRY(cp_plot_needs(plot, CP_OBS_VAGUE, "vague cells", "brem"));
    CP_TRY(cp_get_flags(block, CP_OBS_VAGUE, &vague));
    CP_TRY(cp_get_map(plot, &points, &style));
    CP_TRY(cp_get_grouping(plot, cp_grouping_column(block, NULL), &clusters));

    cp_canvas *map[2];
    style.title = "All cells";
    style.tagged = cp_wants_tags(plot, &clusters);
    map[0] = cp_draw_map(plot->model, &points, &clusters, &style);

    cp_variable flagged = cp_highlight(block->scratch, vague, block->cells, "vague");
    flagged.name = "assignment";
    flagged.rest = "clear";
    style.title = cp_counted(block->scratch, flagged.groups.size[0], "vague cell");
    style.tagged = false;
    map[1] = cp_draw_map(plot->model, &points, &flagged, &style);
    *out = cp_canvas_grid(map, 2, plot->options->columns);
    return CP_OK;
}

cp_status cp_plot_trace(const cp_plot *plot, cp_canvas **out)
{
    cp_block *block = plot->block;
    /* EM, which alone has an objective, speaks of starts and rounds. */
    const bool em = cp_block_find(block, CP_UNS_TRACE "/objective");
    const char *step = em ? "round" : "sweep";
    cp_variable chains = {.name = em ? "start" : "chain"};
    double *sweep, *loglik, *sigma2, *best;
    CP_TRY(cp_plot_needs(plot, CP_UNS_TRACE "/chain", "trace of a fit", "brem"));
    CP_TRY(cp_get_labels(block, CP_UNS_TRACE "/chain", &chains.groups));
    CP_TRY(cp_get_doubles(block, CP_UNS_TRACE "/sweep", &sweep));
    CP_TRY(cp_get_doubles(block, CP_UNS_TRACE "/loglik", &loglik));
    CP_TRY(cp_get_doubles(block, CP_UNS_TRACE "/sigma2", &sigma2));
    CP_TRY(cp_get_doubles(block, CP_UNS_CHAINS "/best", &best));
    const int64_t runs = cp_block_find(block, CP_UNS_CHAINS "/best")->rows;
    for (int32_t c = 0; runs == chains.groups.levels && c < runs; c++)
        if (best[c] > 0)
            chains.groups.name[c] = CP_NAME(block, "%s (kept)", chains.groups.name[c]);

    chains.palette = cp_palette(block->scratch, chains.groups.levels);
    const int64_t count = chains.groups.count;
    const cp_line_chart lines[] = {
        {sweep, loglik, count, step, "log likelihood", &chains, .legend = false},
        {sweep, sigma2, count, step, "σ² of the random effect", &chains, .legend = true},
    };
    cp_canvas *part[2];
    for (int i = 0; i < 2; i++)
        part[i] = cp_draw_lines(plot->model, &lines[i], plot->options->size);
    *out = cp_canvas_grid(part, 2, plot->options->columns);
    return CP_OK;
}

cp_status cp_plot_selection(const cp_plot *plot, cp_canvas **out)
{
    static const char *const criteria[][2] = {{CP_UNS_SELECTION "/aic", "AIC"},
                                              {CP_UNS_SELECTION "/bic", "BIC"}};
    cp_block *block = plot->block;
    double *k, *value;
    CP_TRY(cp_plot_needs(plot, CP_UNS_SELECTION "/k", "choice of K", "brem -k FROM:TO"));
    CP_TRY(cp_get_doubles(block, CP_UNS_SELECTION "/k", &k));
    cp_canvas *part[2];
    for (int i = 0; i < 2; i++) {
        CP_TRY(cp_get_doubles(block, criteria[i][0], &value));
        const cp_line_chart lines = {k, value, cp_block_find(block, criteria[i][0])->rows,
                                     "clusters (K)", .y_title = criteria[i][1]};
        part[i] = cp_draw_lines(plot->model, &lines, plot->options->size);
    }
    *out = cp_canvas_grid(part, 2, plot->options->columns);
    return CP_OK;
}
