/* Two sides of a study, and the design of a test between them. */
#ifndef CP_COMPARE_CONTRAST_H
#define CP_COMPARE_CONTRAST_H

#include "compare/design.h"
#include "compare/study.h"

typedef struct {
    double ratio;       /* a cluster is shared if its smaller share is this much of its larger */
    double likeness;    /* cells this alike in markers may be one type */
    int least_cells;    /* for a sample to join a cluster's gene tests */
    double least_count; /* for a gene to be tested */
    double fdr;
    bool keep_apart; /* never test clusters together */
} cp_compare_options;

#define CP_COMPARE_DEFAULTS                                                                        \
    ((cp_compare_options){                                                                         \
        .ratio = 0.1, .likeness = 0.45, .least_cells = 10, .least_count = 5, .fdr = 0.05})

typedef struct {
    const char *name;         /* "stim vs ctrl", or "per unit of age" */
    const char *side_name[2]; /* the reference, then the other side */
    int *side;                /* for each sample: 0, 1, or -1 if it takes no part */
    double *value;            /* for each sample, the term that is tested */
    bool paired;              /* each source has a level of its own */
} cp_contrast;

/* One condition against the reference. */
cp_contrast cp_contrast_levels(cp_arena *arena, const cp_study *study, int32_t reference,
                               int32_t other);
/* A slope on a numeric condition. Its sides are the samples up to the median, and those above. */
cp_contrast cp_contrast_slope(cp_arena *arena, const cp_study *study);

/* Each cell's sample, or -1 if that takes no part in the contrast. */
int32_t *cp_contrast_samples(cp_arena *arena, const cp_study *study, const cp_contrast *contrast);
int32_t cp_count_samples(const cp_study *study, const cp_contrast *contrast);
/* How many of the contrast's samples have a source that has another condition too. */
int32_t cp_count_paired(cp_arena *arena, const cp_study *study, const cp_contrast *contrast);
/* Fails, with the cause, if nothing can be paired or the covariates explain the condition. */
cp_status cp_check_contrast(cp_arena *arena, const cp_study *study, const cp_contrast *contrast);

/* The contrast's reduced design over the samples that have a positive size, and if paired a partner
 * that has too. (*chosen)[s] is the number in the study of the design's sample s. It has no samples
 * if they could not show the effect. */
cp_design cp_design_of(cp_arena *arena, const cp_study *study, const cp_contrast *contrast,
                       const double *size, int32_t **chosen);

#endif
