#include "plot/variables.h"

#include "base/groups.h"
#include "plot/history.h"
#include "select/feature_list.h"

#include <math.h>
#include <string.h>

enum { FEW_NUMBERS = 20 };

const char *cp_grouping_column(const cp_block *block, const char *wanted)
{
    if (wanted)
        return wanted;
    for (int64_t f = block->frames - 1; f >= 0; f--) {
        const cp_frame *frame = block->frame[f];
        if (cp_frame_has_role(frame, CP_ROLE_CLUSTERS) &&
            !cp_starts_with(frame->name, "obs/batch_"))
            return frame->name + strlen("obs/");
    }
    return cp_block_find(block, CP_OBS_CLUSTER) ? "cluster" : "batch";
}

const char *cp_marker_column(const cp_block *block)
{
    const cp_words columns = cp_block_sources(block, CP_UNS_MARKERS "/cluster", "obs/");
    return columns.count > 0 ? columns.item[0] : NULL;
}

cp_status cp_find_lineage_column(cp_block *block, const char **column)
{
    cp_plot_history history;
    CP_TRY(cp_read_history(block, &history));
    const char *by = cp_step_setting(cp_last_step(&history, "pseudotime"), "--by", "");
    *column =
        cp_grouping_column(block, cp_block_find(block, CP_NAME(block, "obs/%s", by)) ? by : NULL);
    return CP_OK;
}

cp_status cp_get_grouping(const cp_plot *plot, const char *column, cp_variable *out)
{
    *out = (cp_variable){.name = column};
    CP_TRY(cp_get_groups(plot->block, column, &out->groups));
    if (out->groups.levels == 0)
        return cp_fail("the column \"%s\" is empty", column);
    if (out->groups.levels > CP_MOST_GROUPS)
        return cp_fail("the column \"%s\" has %d groups, and a plot shows at most %d", column,
                       out->groups.levels, CP_MOST_GROUPS);
    return cp_arrange_groups(plot->look, column, out);
}

cp_status cp_subdivide(const cp_plot *plot, const char *column, cp_variable *by, int32_t **outer)
{
    cp_arena *arena = plot->block->scratch;
    cp_variable split;
    CP_TRY(cp_get_grouping(plot, column, &split));
    const cp_crossing cross = cp_cross(arena, (cp_labels[]){by->groups, split.groups}, 2);
    if (cross.groups == 0 || cross.groups > CP_MOST_GROUPS)
        return cp_fail("\"%s\" and \"%s\" make %d groups, and a plot shows 1 to %d", by->name,
                       column, cross.groups, CP_MOST_GROUPS);
    const char **name = CP_NEW(arena, const char *, cross.groups);
    cp_colour *colour = CP_NEW(arena, cp_colour, cross.groups);
    int32_t *old = CP_NEW(arena, int32_t, cross.groups);
    for (int32_t g = 0; g < cross.groups; g++) {
        const int32_t inner = split.groups.code[cross.first[g]];
        old[g] = by->groups.code[cross.first[g]];
        name[g] = cp_format(arena, "%s, %s", by->groups.name[old[g]], split.groups.name[inner]);
        colour[g] = split.palette[inner];
    }
    *by = (cp_variable){cp_format(arena, "%s, %s", by->name, column),
                        .groups = {by->groups.count, cross.groups, cross.code, name, cross.size},
                        .palette = colour};
    if (outer)
        *outer = old;
    return CP_OK;
}

cp_variable cp_highlight(cp_arena *arena, const bool *flag, int64_t count, const char *name)
{
    const cp_labels groups = {count, 1, CP_NEW(arena, int32_t, count),
                              CP_COPY(arena, const char *, &name, 1), CP_NEW(arena, int64_t, 1)};
    for (int64_t i = 0; i < count; i++) {
        groups.code[i] = flag[i] ? 0 : -1;
        groups.size[0] += flag[i];
    }
    return (cp_variable){.groups = groups, .palette = CP_OKABE_ITO.colour};
}

const char *cp_group_title(cp_arena *arena, const char *column, const char *name)
{
    return name[strspn(name, "0123456789+")] ? name : cp_format(arena, "%s %s", column, name);
}

cp_status cp_get_floats(cp_block *block, const char *frame, const float **out)
{
    cp_dense column;
    CP_TRY(cp_get_dense(block, frame, &column));
    *out = column.value;
    return CP_OK;
}

static bool holds_few_whole_numbers(const float *value, int64_t count)
{
    float seen[FEW_NUMBERS];
    int distinct = 0;
    for (int64_t i = 0; i < count; i++) {
        int s = 0;
        while (s < distinct && seen[s] != value[i])
            s++;
        if (s < distinct || isnan(value[i]))
            continue;
        if (distinct == FEW_NUMBERS || value[i] != floorf(value[i]))
            return false;
        seen[distinct++] = value[i];
    }
    return distinct > 0;
}

static cp_colour_scale scale_numbers(const cp_plot *plot, const float *value,
                                     const cp_colours *ramp)
{
    const int64_t cells = plot->block->cells;
    return cp_choose_scale(plot->look, value, cells,
                           (cp_colour_scale){ramp, cp_colour_span(value, cells)});
}

static cp_status get_column(const cp_plot *plot, const char *column, bool numbers, cp_variable *out)
{
    cp_block *block = plot->block;
    const cp_frame *frame = cp_block_find(block, CP_NAME(block, "obs/%s", column));
    const bool text = !frame || frame->kind == CP_STRINGS;
    if (text && numbers)
        return cp_fail("the column \"%s\" holds names, and this plot needs numbers; group the "
                       "cells by it with --by",
                       column);
    *out = (cp_variable){.name = column};
    if (!text)
        CP_TRY(cp_get_floats(block, frame->name, &out->value));
    if (text || (!numbers && holds_few_whole_numbers(out->value, block->cells)))
        return cp_get_grouping(plot, column, out);
    out->scale = scale_numbers(plot, out->value, &CP_VIRIDIS);
    return CP_OK;
}

static cp_status find_feature(cp_feature_list *list, const char *name, const char *modality,
                              int64_t *place)
{
    const cp_block *block = list->block;
    if (cp_add_feature(list, name, modality, place) == CP_OK)
        return CP_OK;
    const cp_words columns = cp_block_list(block, "obs/");
    return cp_fail("%s, and no such cell column; the columns are: %s", cp_error(),
                   cp_words_summary(block->scratch, &columns, 20));
}

cp_status cp_get_variables(const cp_plot *plot, const cp_words *names, bool numbers,
                           cp_variable **out)
{
    cp_block *block = plot->block;
    if (names->count > CP_MOST_VARIABLES)
        return cp_misuse("%lld columns and features are too many for this plot: the limit is %d",
                         (long long)names->count, CP_MOST_VARIABLES);
    cp_variable *variable = *out = CP_NEW(block->scratch, cp_variable, names->count);
    int64_t *place = CP_NEW(block->scratch, int64_t, names->count);
    cp_feature_list features = {.block = block};
    for (int64_t i = 0; i < names->count; i++) {
        const char *name = names->item[i];
        place[i] = -1;
        if (!strcmp(name, "batch") || cp_block_find(block, CP_NAME(block, "obs/%s", name)))
            CP_TRY(get_column(plot, name, numbers, &variable[i]));
        else
            CP_TRY(find_feature(&features, name, plot->options->modality, &place[i]));
    }
    float **values;
    CP_TRY(cp_get_feature_values(&features, &values));
    for (int64_t i = 0; i < names->count; i++) {
        if (place[i] < 0)
            continue;
        const cp_feature *feature = &features.item[place[i]];
        const bool signs = cp_span_of(values[place[i]], block->cells, 1).low < 0;
        variable[i] = (cp_variable){
            feature->label, cp_value_unit(block, feature->modality), .value = values[place[i]],
            .scale = scale_numbers(plot, values[place[i]], signs ? &CP_VIRIDIS : &CP_GLOW)};
    }
    return CP_OK;
}
