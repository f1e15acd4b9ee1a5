/* The features that set each group of cells apart. */
#ifndef CP_MARKERS_MARKERS_H
#define CP_MARKERS_MARKERS_H

#include "base/names.h"
#include "markers/sums.h"

enum { CP_WILCOXON_TEST, CP_BIMODAL_TEST };
enum { CP_HIGHER, CP_LOWER, CP_EITHER };
enum { CP_BY_SPECIFICITY, CP_BY_STATISTIC };
/* Past this many cells, values are ranked in bins: sorting takes kilobytes for each cell. */
enum { CP_MOST_SORTED_CELLS = 20000 };

typedef struct {
    int test, direction, rank;
    double least_share; /* of the cells on the higher side */
    double least_fold;  /* log2 */
    double most_p;      /* adjusted */
    bool all;           /* ignore the four limits above */
    int top;            /* the most to list for a group; 0 for no limit */
    bool exact;         /* sort the values however many cells there are */
    int megabytes;      /* for sorting; 0 for a default that grows with the cells */
} cp_marker_options;

#define CP_MARKER_DEFAULTS                                                                         \
    ((cp_marker_options){.least_share = 0.1, .least_fold = 0.25, .most_p = 0.05})

typedef struct {
    const cp_labels *groups;
    const bool *wanted; /* the groups to test */
    int32_t against;    /* a group, or -1 for all other labelled cells */
} cp_contrasts;

/* One modality, with an id and a name for each column. */
typedef struct {
    const char *modality, **id, **name;
    const cp_rows *values;
    cp_value_scale scale;
    double doubling; /* the difference of values that is reported as a log2 fold change of 1 */
} cp_marker_assay;

typedef struct {
    const char *cluster, *id, *name, *modality;
    double log2_fold_change, share_in, share_out, statistic, p, p_adjusted;
    double auc, specificity;
    const char *closest; /* see markers/specificity.h */
    double log2_fold_closest;
} cp_marker;

/* Start from {0}. */
typedef struct {
    cp_marker *item;
    int64_t count, capacity;
} cp_marker_list;

/* Appends each wanted group's markers to lists[group], by falling specificity and then statistic,
 * or by the statistic alone. Either is taken as negative where it points against the direction
 * asked for. P-values are two-sided, and are adjusted within a group over all the assay's features,
 * whatever the limits. Sets tested[f] if feature f is expressed widely enough, in some group, that
 * it could have been listed. */
cp_status cp_find_markers(cp_arena *arena, const cp_marker_assay *assay,
                          const cp_contrasts *contrasts, const cp_marker_options *options,
                          cp_marker_list *lists, bool *tested);

#endif
