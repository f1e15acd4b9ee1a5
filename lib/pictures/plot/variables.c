#include "plot/variables.h"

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

/* Whether `groups` has every level of `part`, and just `more` others. */
static bool has_levels(const cp_labels *groups, const cp_labels *part, int more)
{
    const cp_words names = {groups->name, groups->levels, 0};
    bool found = groups->levels == part->levels + more;
    for (int32_t g = 0; found && g < part->levels; g++)
        found = cp_words_find(&names, part->name[g]) >= 0;
    return found;
}

/* The table does not say which source played which part, but its values do. */
cp_status cp_find_compared_columns(cp_block *block, const char **clusters, const char **conditions)
{
    const cp_words columns = cp_block_sources(block, CP_UNS_COMPARE "/cluster", "obs/");
    if (columns.count == 0)
        return CP_OK;
    cp_labels judged, tested, groups;
    CP_TRY(cp_get_labels(block, CP_UNS_COMPARE "/cluster", &judged));
    CP_TRY(cp_get_labels(block, CP_UNS_COMPARE "/condition", &tested));
    for (int64_t i = 0; i < columns.count; i++) {
        CP_TRY(cp_get_groups(block, columns.item[i], &groups));
        if (has_levels(&groups, &judged, 0))
            *clusters = columns.item[i];
        else if (has_levels(&groups, &tested, 1))
            *conditions = columns.item[i];
    }
    return CP_OK;
}

cp_status cp_get_grouping(cp_block *block, const char *column, cp_variable *out)
{
    *out = (cp_variable){.name = column};
    CP_TRY(cp_get_groups(block, column, &out->groups));
    if (out->groups.levels == 0)
        return cp_fail("the column \"%s\" is empty", column);
    if (out->groups.levels > CP_MOST_GROUPS)
        return cp_fail("the column \"%s\" has %d groups, and a plot shows at most %d", column,
                       out->groups.levels, CP_MOST_GROUPS);
    return CP_OK;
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

static cp_status get_column(cp_block *block, const char *column, bool numbers, cp_variable *out)
{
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
        return cp_get_grouping(block, column, out);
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

cp_status cp_get_variables(cp_block *block, const cp_words *names, const char *modality,
                           bool numbers, cp_variable **out)
{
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
            CP_TRY(get_column(block, name, numbers, &variable[i]));
        else
            CP_TRY(find_feature(&features, name, modality, &place[i]));
    }
    float **values;
    CP_TRY(cp_get_feature_values(&features, &values));
    for (int64_t i = 0; i < names->count; i++) {
        if (place[i] < 0)
            continue;
        const cp_feature *feature = &features.item[place[i]];
        const bool signs = cp_span_of(values[place[i]], block->cells, 1).low < 0;
        variable[i] =
            (cp_variable){feature->label, cp_value_unit(block, feature->modality),
                          .value = values[place[i]], .ramp = signs ? CP_VIRIDIS : CP_GLOW};
    }
    return CP_OK;
}
