#include "plot/results.h"

#include "base/number.h"
#include "plot/history.h"
#include "plot/variables.h"

#include <string.h>

/* The tables of release 0.1.0 have only the two sides, and that of markers has neither. */
static cp_status get_contrasts(cp_block *block, const char *table, cp_labels *out)
{
    const char **name, **reference = NULL;
    const char *column = CP_NAME(block, "%s/contrast", table);
    cp_frame *clusters;
    CP_TRY(cp_block_need(block, CP_NAME(block, "%s/cluster", table), &clusters));
    if (cp_block_find(block, column)) {
        CP_TRY(cp_get_text(block, column, &name));
    } else {
        name = CP_NEW(block->scratch, const char *, clusters->rows);
        if (strcmp(table, CP_UNS_MARKERS) != 0) {
            CP_TRY(cp_get_text(block, CP_NAME(block, "%s/condition", table), &name));
            CP_TRY(cp_get_text(block, CP_NAME(block, "%s/reference", table), &reference));
        }
        for (int64_t r = 0; r < clusters->rows; r++)
            name[r] = reference ? CP_NAME(block, "%s vs %s", name[r], reference[r]) : "markers";
    }
    *out = cp_labels_from_text(block->scratch, name, clusters->rows, CP_FIRST_SEEN);
    return CP_OK;
}

/* From the table of the design, or else from the settings of the stage. */
static cp_status get_setting(cp_block *block, const cp_words *step, const char *name,
                             const char **out)
{
    const cp_frame *frame = cp_block_find(block, CP_NAME(block, CP_UNS_COMPARE_DESIGN "/%s", name));
    const char **text;
    *out = cp_step_setting(step, CP_NAME(block, "--%s", name), "");
    if (!frame || frame->rows == 0)
        return CP_OK;
    CP_TRY(cp_get_text(block, frame->name, &text));
    *out = text[0];
    return CP_OK;
}

cp_status cp_get_plot_design(cp_block *block, cp_plot_design *out)
{
    *out = (cp_plot_design){"", "", "", "", "", .fdr = 0.05};
    if (!cp_block_find(block, CP_UNS_COMPARE "/cluster"))
        return CP_OK;
    cp_plot_history history;
    const char *fdr, **reference, **condition;
    CP_TRY(cp_read_history(block, &history));
    const cp_words *step = cp_last_step(&history, "compare");
    CP_TRY(get_setting(block, step, "by", &out->by));
    CP_TRY(get_setting(block, step, "clusters", &out->clusters));
    CP_TRY(get_setting(block, step, "sample", &out->sample));
    CP_TRY(get_setting(block, step, "pair", &out->pair));
    CP_TRY(get_setting(block, step, "adjust", &out->adjust));
    CP_TRY(get_setting(block, step, "fdr", &fdr));
    double number;
    if (cp_parse_number(fdr, &number))
        out->fdr = number;

    cp_labels names;
    CP_TRY(get_contrasts(block, CP_UNS_COMPARE, &names));
    CP_TRY(cp_get_text(block, CP_UNS_COMPARE "/reference", &reference));
    CP_TRY(cp_get_text(block, CP_UNS_COMPARE "/condition", &condition));
    out->contrasts = names.levels;
    out->contrast = CP_NEW(block->scratch, cp_plot_contrast, names.levels);
    for (int64_t r = 0; r < names.count; r++)
        if (names.code[r] >= 0)
            out->contrast[names.code[r]] =
                (cp_plot_contrast){names.name[names.code[r]], reference[r], condition[r]};
    return CP_OK;
}

static cp_plot_contrast find_contrast(const cp_plot_design *design, const char *name)
{
    for (int c = 0; c < design->contrasts; c++)
        if (!strcmp(design->contrast[c].name, name))
            return design->contrast[c];
    return (cp_plot_contrast){name, "the other cells", "the cluster"};
}

static cp_status keep_contrast(cp_arena *arena, cp_plot_results *results, const char *wanted)
{
    const cp_labels *contrasts = &results->contrasts;
    int32_t kept = -1;
    for (int32_t c = 0; c < contrasts->levels; c++) {
        const cp_plot_contrast contrast = find_contrast(&results->design, contrasts->name[c]);
        if (!strcmp(wanted, contrast.name) || !strcmp(wanted, contrast.condition))
            kept = c;
    }
    if (kept < 0)
        return cp_fail(
            "no contrast \"%s\"; there are: %s", wanted,
            cp_words_summary(arena, &(cp_words){contrasts->name, contrasts->levels, 0}, 20));
    for (int64_t r = 0; r < contrasts->count; r++)
        contrasts->code[r] = contrasts->code[r] == kept ? kept : -1;
    return CP_OK;
}

cp_status cp_divide_results(const cp_plot *plot, const char *table, cp_plot_results *out)
{
    cp_block *block = plot->block;
    const char **cluster;
    CP_TRY(cp_get_plot_design(block, &out->design));
    CP_TRY(get_contrasts(block, table, &out->contrasts));
    CP_TRY(cp_get_text(block, CP_NAME(block, "%s/cluster", table), &cluster));
    if (plot->options->contrast)
        CP_TRY(keep_contrast(block->scratch, out, plot->options->contrast));

    const bool markers = out->contrasts.levels > 0 && !strcmp(out->contrasts.name[0], "markers");
    const char *column = markers ? cp_marker_column(block) : out->design.clusters;
    column = column && *column ? column : NULL;
    out->clusters =
        (cp_variable){column ? column : "cluster",
                      .groups = cp_labels_from_text(block->scratch, cluster, out->contrasts.count,
                                                    CP_FIRST_SEEN)};
    CP_TRY(cp_arrange_groups(plot->look, column, &out->clusters));
    out->parts = cp_cross(block->scratch, (cp_labels[]){out->contrasts, out->clusters.groups}, 2);
    out->rows =
        cp_group_members(block->scratch, out->parts.code, out->contrasts.count, out->parts.groups);
    return CP_OK;
}

cp_plot_contrast cp_part_contrast(const cp_plot_results *results, int32_t part)
{
    const cp_labels *contrasts = &results->contrasts;
    return find_contrast(&results->design,
                         contrasts->name[contrasts->code[results->parts.first[part]]]);
}

const char *cp_part_cluster(const cp_plot_results *results, int32_t part)
{
    const cp_labels *clusters = &results->clusters.groups;
    return clusters->name[clusters->code[results->parts.first[part]]];
}

void cp_find_parts(const cp_plot_results *results, const char *contrast, int32_t *first,
                   int32_t *count)
{
    const int32_t wanted = (int32_t)cp_words_find(
        &(cp_words){results->contrasts.name, results->contrasts.levels, 0}, contrast);
    *first = *count = 0;
    for (int32_t part = 0; part < results->parts.groups; part++) {
        const int32_t own = results->contrasts.code[results->parts.first[part]];
        *first += own < wanted;
        *count += own == wanted;
    }
}

cp_status cp_check_parts(int32_t parts, const char *none)
{
    if (parts > CP_MOST_PANELS)
        return cp_fail("%d panels are too many (the limit is %d): choose with --contrast or --only",
                       parts, CP_MOST_PANELS);
    return parts > 0 ? CP_OK : cp_fail("nothing to draw: %s", none);
}
