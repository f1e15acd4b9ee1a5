/* The cells of an experiment by cluster and sample, and the terms of a comparison. */
#ifndef CP_COMPARE_STUDY_H
#define CP_COMPARE_STUDY_H

#include "base/groups.h"
#include "compare/quasi.h"
#include "linalg/rows.h"

typedef struct {
    double ratio;       /* a cluster is shared if its smaller share is this much of its larger */
    double likeness;    /* cells this alike in markers may be one type */
    int least_cells;    /* for a sample to join a cluster's gene tests */
    double least_count; /* for a gene to be tested */
    double fdr;
} cp_compare_options;

#define CP_COMPARE_DEFAULTS                                                                        \
    ((cp_compare_options){                                                                         \
        .ratio = 0.1, .likeness = 0.45, .least_cells = 10, .least_count = 5, .fdr = 0.05})

typedef struct {
    /* Set by the caller. A cell that lacks one of the three is left out. */
    cp_labels clusters, conditions;
    cp_labels sources; /* samples, or if paired donors */
    bool paired;
    bool named;              /* the clusters are the user's own labels */
    const cp_rows *values;   /* uncorrected */
    bool counts;             /* whether they are counts */
    const char **id, **name; /* of their columns */

    /* Set by cp_index_study. */
    cp_crossing samples; /* a sample is one source's cells in one condition */
    cp_crossing parts;   /* a part is one sample's cells in one cluster */
    int32_t *part;       /* part[cluster * samples.groups + sample], or -1 */
    double *sums;        /* of the values, a row for each part */
} cp_study;

cp_status cp_index_study(cp_arena *arena, cp_study *study);

/* The reference condition, then the one set against it. */
typedef struct {
    int32_t condition[2];
} cp_contrast;

/* 0 or 1; -1 for a cell that takes no part in the contrast. */
int cp_side_of(const cp_study *study, cp_contrast contrast, int64_t cell);
int64_t cp_cells_in(const cp_study *study, int32_t cluster, int32_t sample);
/* NULL if the sample has no cell in the cluster. */
const double *cp_sums_in(const cp_study *study, int32_t cluster, int32_t sample);

/* The contrast's design over the samples that have a positive size, and if paired a partner that
 * has too. (*chosen)[s] is the number in the study of the design's sample s. */
cp_design cp_design_of(cp_arena *arena, const cp_study *study, cp_contrast contrast,
                       const double *size, int32_t **chosen);

#endif
