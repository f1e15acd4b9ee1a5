#include "select/pick.h"

#include "base/log.h"
#include "select/feature_list.h"
#include "stream/subset.h"

#include <math.h>
#include <string.h>

static bool *all_set(cp_arena *arena, int64_t count)
{
    return memset(CP_RAW(arena, bool, count), true, (size_t)count);
}

/* Letter case counts, or a missing column such as "set" would be taken for the gene SET. */
static cp_status feature_values(cp_block *block, const char *name, cp_array *out)
{
    cp_feature_list list = {
        .block = block, .measured_only = true, .exact_case = true, .counts_if_raw = true};
    int64_t place;
    float **values;
    CP_TRY(cp_add_feature(&list, name, NULL, &place));
    CP_TRY(cp_get_feature_values(&list, &values));
    const char *modality = list.item[place].modality;
    cp_note("%s: testing %s by its %s (%s)", block->name, name,
            cp_is_normalized(block, modality) ? cp_value_unit(block, modality) : "raw counts",
            modality);
    *out = (cp_array){CP_F32, block->cells, 1, values[place]};
    return CP_OK;
}

static cp_status cell_column(void *context, const cp_condition *condition, cp_array *out)
{
    cp_block *block = context;
    if (!block->pooled && !strcmp(condition->column, "batch")) {
        *out = (cp_array){CP_UTF8, 1, 1, &block->name};
        return CP_OK;
    }
    const char *name = CP_NAME(block, "obs/%s", condition->column);
    cp_frame *frame;
    if (cp_block_need(block, name, &frame) == CP_OK || isnan(condition->number))
        return cp_get_array(block, name, out);
    const char *no_column = CP_NAME(block, "%s", cp_error());
    if (feature_values(block, condition->column, out) != CP_OK)
        return cp_fail("%s; and %s", no_column, CP_NAME(block, "%s", cp_error()));
    return CP_OK;
}

cp_status cp_choose_cells(cp_block *block, cp_conditions *where, bool **keep)
{
    *keep = all_set(block->scratch, block->cells);
    return cp_apply_conditions(block->scratch, where, cell_column, block, *keep, block->cells);
}

void cp_thin_flags(bool *keep, int64_t count, int64_t most, cp_random random)
{
    int64_t left = 0;
    for (int64_t i = 0; i < count; i++)
        left += keep[i];
    for (int64_t i = 0; i < count; i++)
        if (keep[i]) {
            keep[i] = cp_random_below(&random, left--) < most;
            most -= keep[i];
        }
}

static void prepare_list(cp_arena *arena, cp_name_list *list)
{
    const cp_words names = cp_split_commas(arena, &list->given);
    list->all = cp_index_new(arena);
    list->matched = CP_NEW(arena, bool, names.count);
    for (int64_t i = 0; i < names.count; i++) {
        cp_index_add(list->all, names.item[i]);
        if (strchr(names.item[i], '*'))
            cp_words_add(arena, &list->wild, names.item[i]);
    }
}

void cp_prepare_patterns(cp_arena *arena, cp_patterns *patterns)
{
    prepare_list(arena, &patterns->keep);
    prepare_list(arena, &patterns->drop);
}

static void warn_of_idle(const cp_name_list *list, const char *kind)
{
    cp_arena *scratch = cp_arena_new(NULL);
    const cp_words *names = cp_index_names(list->all);
    cp_words idle = {0};
    for (int64_t i = 0; i < names->count; i++)
        if (!list->matched[i])
            cp_words_add(scratch, &idle, cp_format(scratch, "\"%s\"", names->item[i]));
    if (idle.count)
        cp_warn("no %s matches %s", kind, cp_words_summary(scratch, &idle, 10));
    cp_arena_free(scratch);
}

cp_status cp_check_patterns(const cp_patterns *patterns, const char *kind)
{
    const cp_name_list *keep = &patterns->keep;
    const cp_words *names = cp_index_names(keep->all);
    if (keep->given.count && !memchr(keep->matched, 1, (size_t)names->count))
        return cp_fail("no %s matches \"%s\"", kind, names->count ? names->item[0] : "");
    warn_of_idle(keep, kind);
    warn_of_idle(&patterns->drop, kind);
    return CP_OK;
}

static bool mark(cp_name_list *list, const char *pattern)
{
    const int32_t place = cp_index_find(list->all, pattern);
    if (place >= 0)
        list->matched[place] = true;
    return place >= 0;
}

/* Whether the list matches either name. */
static bool listed(cp_name_list *list, const char *name, const char *alias)
{
    bool any = mark(list, name);
    any |= mark(list, alias);
    for (int64_t i = 0; i < list->wild.count; i++)
        if (cp_name_matches(list->wild.item[i], name) || cp_name_matches(list->wild.item[i], alias))
            any |= mark(list, list->wild.item[i]);
    return any;
}

static bool wanted(cp_patterns *patterns, const char *name, const char *alias)
{
    const bool kept = listed(&patterns->keep, name, alias) || !patterns->keep.given.count;
    return !listed(&patterns->drop, name, alias) && kept;
}

typedef struct {
    cp_block *block;
    const char *modality;
} feature_table;

static cp_status feature_column(const feature_table *table, const char *column, cp_array *out)
{
    return cp_get_array(table->block, CP_NAME(table->block, "var/%s/%s", table->modality, column),
                        out);
}

static cp_status tested_column(void *table, const cp_condition *condition, cp_array *out)
{
    return feature_column(table, condition->column, out);
}

static cp_status filter_features(feature_table *table, cp_patterns *features, cp_conditions *where,
                                 bool *keep, int64_t count)
{
    cp_block *block = table->block;
    cp_array id, name;
    CP_TRY(feature_column(table, "id", &id));
    CP_TRY(feature_column(table, "name", &name));
    const char *const *ids = id.data, *const *names = name.data;
    bool any = false;
    for (int64_t i = 0; i < count; i++)
        any |= keep[i] = listed(&features->keep, ids[i], names[i]);
    for (int64_t i = 0; i < count; i++)
        keep[i] = !listed(&features->drop, ids[i], names[i]) && (keep[i] || !any);

    cp_conditions own = {CP_RAW(block->scratch, cp_condition, where->count), 0};
    for (int64_t c = 0; c < where->count; c++) {
        const char *column = where->item[c].column;
        if (!cp_block_newest(block, CP_NAME(block, "var/*/%s", column), NULL))
            return cp_fail("no feature column \"%s\" in %s", column, cp_block_title(block));
        if (cp_block_find(block, CP_NAME(block, "var/%s/%s", table->modality, column)))
            own.item[own.count++] = where->item[c];
    }
    return cp_apply_conditions(block->scratch, &own, tested_column, table, keep, count);
}

cp_status cp_pick_features(cp_block *block, cp_patterns *modalities, cp_patterns *features,
                           cp_conditions *where, int64_t *removed)
{
    const cp_words present = cp_block_list(block, "X/");
    *removed = 0;
    for (int64_t m = 0; m < present.count; m++) {
        feature_table table = {block, present.item[m]};
        const int64_t count = cp_block_find(block, CP_NAME(block, "X/%s", table.modality))->cols;
        bool *keep = CP_NEW(block->scratch, bool, count);
        if (wanted(modalities, table.modality, table.modality))
            CP_TRY(filter_features(&table, features, where, keep, count));
        for (int64_t i = 0; i < count; i++)
            *removed += !keep[i];
        CP_TRY(cp_keep_features(block, table.modality, keep));
    }
    if (present.count && !cp_block_newest(block, "X/*", NULL))
        return cp_fail("no features are left in %s", cp_block_title(block));
    return CP_OK;
}

bool cp_drops_matrix(const cp_block *block, cp_patterns *frames)
{
    const cp_words modalities = cp_block_list(block, "X/");
    bool any = false;
    for (int64_t m = 0; m < modalities.count; m++)
        any |= !wanted(frames, CP_NAME(block, "X/%s", modalities.item[m]), "matrix");
    return any;
}

int64_t cp_pick_frames(cp_block *block, cp_patterns *frames)
{
    static const char *essential[] = {CP_OBS_BARCODE,   CP_OBS_BATCH,         CP_VAR_ID("*"),
                                      CP_VAR_NAME("*"), CP_VAR_MEASURED("*"), CP_UNS_HISTORY};
    const int64_t before = block->frames, stale = block->dropped.count;
    for (int64_t f = block->frames - 1; f >= 0; f--) {
        const char *name = block->frame[f]->name, *rest = strchr(name, '/') + 1;
        const char *alias = strrchr(name, '/') + 1;
        if (cp_starts_with(name, "uns/"))
            alias = CP_NAME(block, "%.*s", (int)strcspn(rest, "/"), rest);
        else if (cp_starts_with(name, "X/"))
            alias = "matrix";
        if (!wanted(frames, name, alias) &&
            !cp_name_matches_any(&(cp_words){essential, CP_LENGTH(essential), 0}, name))
            cp_block_remove(block, block->frame[f]);
    }
    block->dropped.count = stale; /* what was made from these frames is as true as it was */
    return before - block->frames;
}
