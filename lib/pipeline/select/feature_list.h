/* The genes, proteins and other features that a user names, and their normalised values. */
#ifndef CP_SELECT_FEATURE_LIST_H
#define CP_SELECT_FEATURE_LIST_H

#include "stream/cells.h"

typedef struct {
    const char *modality, *label;
    int32_t column;
} cp_feature;

/* Start from {.block = ...}. No feature is in it twice. */
typedef struct {
    cp_block *block;
    bool measured_only; /* refuse a named feature that some batch did not measure */
    bool exact_case;    /* never match a name in another letter case */
    bool counts_if_raw; /* give the counts of a modality that is not normalised, and no error */
    cp_feature *item;
    int64_t count, capacity;
    struct cp_feature_names *names; /* of each modality, once read */
} cp_feature_list;

/* Adds the feature with this name or id, and gives its place in the list. "MODALITY:NAME", or a
 * `modality` that is not NULL, says where to look; otherwise RNA comes first. Letter case counts
 * only if some feature matches exactly. */
cp_status cp_add_feature(cp_feature_list *list, const char *name, const char *modality,
                         int64_t *place);
/* Adds the first `top` markers of each group that are higher in it. */
cp_status cp_add_markers(cp_feature_list *list, int top, const char *modality);

/* What the values of a modality are, in words for a legend. */
const char *cp_value_unit(const cp_block *block, const char *modality);

/* Gives values[feature][cell]. */
cp_status cp_get_feature_values(const cp_feature_list *list, float ***values);

/* A row for each group of cells, and a column for each feature. An empty group has NaN. */
typedef struct {
    cp_dense mean, share;       /* the share of cells with a value above 0 */
    double *centre, *deviation; /* of each feature over all the groups' cells */
} cp_feature_summary;

/* Cells whose code is negative are left out. */
cp_status cp_summarise_features(const cp_feature_list *list, const int32_t *code, int32_t groups,
                                cp_feature_summary *out);

#endif
