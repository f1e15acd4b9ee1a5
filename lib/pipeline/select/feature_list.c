/* Finding features by name. Their values are read in feature_values.c. */
#include "select/feature_list.h"

#include "base/log.h"

#include <string.h>
#include <strings.h>

typedef struct cp_feature_names {
    const char *modality; /* NULL ends the list */
    const char **name, **id;
    bool *measured;
    int64_t count;
} feature_names;

typedef int comparison(const char *, const char *);

static cp_status read_names(cp_feature_list *list)
{
    cp_block *block = list->block;
    if (list->names)
        return CP_OK;
    cp_words modalities = cp_block_list(block, "X/");
    const int64_t rna = cp_words_find(&modalities, "rna");
    if (rna > 0) {
        modalities.item[rna] = modalities.item[0];
        modalities.item[0] = "rna";
    }
    list->names = CP_NEW(block->scratch, feature_names, modalities.count + 1);
    for (int64_t m = 0; m < modalities.count; m++) {
        feature_names *names = &list->names[m];
        names->modality = modalities.item[m];
        names->count = cp_block_find(block, CP_NAME(block, "X/%s", names->modality))->cols;
        CP_TRY(
            cp_get_text(block, CP_NAME(block, CP_VAR_NAME("%s"), names->modality), &names->name));
        CP_TRY(cp_get_text(block, CP_NAME(block, CP_VAR_ID("%s"), names->modality), &names->id));
        CP_TRY(cp_get_measured(block, names->modality, &names->measured));
    }
    return CP_OK;
}

static int32_t position(const char *const *keys, int64_t count, const char *key, comparison *differ)
{
    for (int32_t i = 0; i < count; i++)
        if (!differ(keys[i], key))
            return i;
    return -1;
}

static int32_t find_column(const feature_names *names, const char *key, comparison *differ)
{
    const size_t length = strlen(names->modality);
    if (cp_starts_with(key, names->modality) && key[length] == ':')
        key += length + 1;
    const int32_t by_name = position(names->name, names->count, key, differ);
    return by_name >= 0 ? by_name : position(names->id, names->count, key, differ);
}

static int64_t add(cp_feature_list *list, const feature_names *names, int32_t column)
{
    cp_block *block = list->block;
    for (int64_t i = 0; i < list->count; i++)
        if (list->item[i].modality == names->modality && list->item[i].column == column)
            return i;
    const char *label = names->name[column];
    if (names != list->names)
        label = CP_NAME(block, "%s (%s)", label, names->modality);
    if (!names->measured[column]) {
        cp_warn("%s is shown as 0 in the batches that did not measure it", label);
        label = CP_NAME(block, "%s (not measured in every batch)", label);
    }
    list->item = cp_reserve(block->scratch, list->item, &list->capacity, list->count + 1,
                            sizeof *list->item);
    list->item[list->count] = (cp_feature){names->modality, label, column};
    return list->count++;
}

cp_status cp_add_feature(cp_feature_list *list, const char *name, const char *modality,
                         int64_t *place)
{
    comparison *const comparisons[] = {strcmp, strcasecmp};
    if (modality)
        CP_TRY(cp_find_modality(list->block, modality, &modality));
    CP_TRY(read_names(list));
    for (int i = 0; i < (list->exact_case ? 1 : CP_LENGTH(comparisons)); i++)
        for (const feature_names *names = list->names; names->modality; names++) {
            if (modality && strcmp(modality, names->modality) != 0)
                continue;
            const int32_t column = find_column(names, name, comparisons[i]);
            if (column >= 0 && list->measured_only && !names->measured[column])
                return cp_fail("\"%s\" was not measured in every batch", name);
            if (column >= 0) {
                *place = add(list, names, column);
                return CP_OK;
            }
        }
    return cp_fail("no feature \"%s\" in %s", name, cp_block_title(list->block));
}

cp_status cp_add_markers(cp_feature_list *list, int top, const char *modality)
{
    cp_block *block = list->block;
    cp_labels groups;
    const char **id, **source;
    double *fold;
    CP_TRY(cp_get_labels(block, CP_UNS_MARKERS "/cluster", &groups));
    CP_TRY(cp_get_text(block, CP_UNS_MARKERS "/id", &id));
    CP_TRY(cp_get_text(block, CP_UNS_MARKERS "/modality", &source));
    CP_TRY(cp_get_doubles(block, CP_UNS_MARKERS "/log2_fold_change", &fold));
    CP_TRY(read_names(list));
    const cp_members rows =
        cp_group_members(block->scratch, groups.code, groups.count, groups.levels);
    for (int32_t g = 0; g < groups.levels; g++)
        for (const feature_names *names = list->names; names->modality; names++) {
            int wanted = modality && strcmp(modality, names->modality) != 0 ? 0 : top;
            for (int64_t m = rows.start[g]; wanted > 0 && m < rows.start[g + 1]; m++) {
                const int32_t row = rows.item[m];
                if (fold[row] <= 0 || strcmp(source[row], names->modality) != 0)
                    continue;
                const int32_t column = position(names->id, names->count, id[row], strcmp);
                if (column >= 0)
                    add(list, names, column);
                wanted--;
            }
        }
    return CP_OK;
}
