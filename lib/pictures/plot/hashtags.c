/* Each tag's counts in the cells of each call. Normalised values would hide a weak tag. */
#include "draw/violin.h"
#include "plot/variables.h"

#include <math.h>

cp_status cp_plot_hashtags(const cp_plot *plot, cp_canvas **out)
{
    cp_block *block = plot->block;
    cp_variable calls;
    cp_sparse counts;
    const char **tag;
    CP_TRY(cp_plot_needs(plot, CP_OBS_HASHTAG, "hashtag calls", "hashtags"));
    CP_TRY(cp_get_grouping(plot, "hashtag", &calls));
    CP_TRY(cp_get_sparse(block, "X/hashtag", &counts));
    CP_TRY(cp_get_text(block, CP_VAR_NAME("hashtag"), &tag));
    if (counts.cols == 0 || counts.cols > CP_MOST_VARIABLES)
        return cp_fail("there are %lld tags, and a plot shows 1 to %d", (long long)counts.cols,
                       CP_MOST_VARIABLES);
    const cp_dense logs = cp_dense_new(block->scratch, counts.cols, counts.rows);
    for (int64_t i = 0; i < counts.rows; i++)
        for (int64_t e = counts.start[i]; e < counts.start[i + 1]; e++)
            cp_row(&logs, counts.index[e])[i] = log10f(1 + counts.value[e]);
    cp_violin_panel *panels = CP_NEW(block->scratch, cp_violin_panel, counts.cols);
    for (int64_t t = 0; t < counts.cols; t++)
        panels[t] =
            (cp_violin_panel){{tag[t], "count + 1", .value = cp_row(&logs, t)}, .log = true};
    *out = cp_draw_violins(plot->model, panels, (int)counts.cols, &calls, plot->options->columns);
    return CP_OK;
}
