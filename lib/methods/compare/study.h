/* The cells of an experiment by cluster and sample. */
#ifndef CP_COMPARE_STUDY_H
#define CP_COMPARE_STUDY_H

#include "base/groups.h"
#include "compare/sums.h"

/* A cell column that describes the samples. */
typedef struct {
    const char *name;
    cp_labels labels;
    double *number; /* for each level, if the column is a slope; else NULL */
} cp_study_column;

typedef struct {
    /* Set by the caller. A cell that lacks one of the labels is left out. */
    cp_labels clusters;
    cp_study_column condition;
    cp_study_column source; /* batches or donors */
    cp_study_column *covariate;
    int64_t covariates;
    bool named;              /* the clusters are the user's own labels */
    const cp_rows *values;   /* uncorrected */
    bool counts;             /* whether they are counts */
    const char **id, **name; /* of their columns */

    cp_crossing samples;  /* set by cp_find_samples: each is one source's cells in one condition */
    cp_sample_sums sums;  /* set by cp_sum_study */
    int64_t (*extent)[2]; /* set by it too: each chunk's first row, and the one after its last */
    double *dropped;      /* the cells that each sample lost for too few counts; may be NULL */
} cp_study;

/* Fails if a condition has no sample, or a covariate varies within one. */
cp_status cp_find_samples(cp_arena *arena, cp_study *study);
cp_status cp_sum_study(cp_arena *arena, cp_study *study);
/* The column's level in a sample. */
int32_t cp_level_in(const cp_study *study, const cp_study_column *column, int32_t sample);

/* The values, without the chunks in which every cell's `group` is negative. So a pass over one
 * contrast takes no longer for there being many other conditions. */
const cp_rows *cp_study_values(cp_arena *arena, const cp_study *study, const int32_t *group);

#endif
